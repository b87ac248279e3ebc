"""The site file's own history."""

from watchclock_shared.feature import Feature

FEATURE = Feature(deeds={"changed_site": "changed the site file"})
