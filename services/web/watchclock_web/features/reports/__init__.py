"""The patrol report, on screen and as files."""

from watchclock_shared.text.language import later
from watchclock_web.core.feature import Feature, Link

from .api import api
from .pages import report
from .releases import releases

FEATURE = Feature(
    __file__,
    api=api,
    pages=[report, releases],
    link=Link("/report", later("Report"), "client", 4, lambda site, caller: not site.is_only_a_control_room),
)
