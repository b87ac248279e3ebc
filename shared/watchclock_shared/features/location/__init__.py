"""Where a phone was when it scanned, or called for help."""

from watchclock_shared.feature import Feature
from watchclock_shared.site.tables import Table
from watchclock_shared.text.language import later


class LocationKeys(Table):
    location: bool = False
    """Whether scans and panics carry the phone's position. It needs an HTTPS address."""


FEATURE = Feature(
    deeds={"set_place": later("set a point's place"), "forgot_place": later("took away a point's place")}
)
