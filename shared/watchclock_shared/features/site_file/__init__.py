"""The site file's own history."""

from watchclock_shared.feature import Feature
from watchclock_shared.text.language import later

FEATURE = Feature(deeds={"changed_site": later("changed the site file")})
