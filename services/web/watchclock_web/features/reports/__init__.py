"""The patrol report, on screen and as files."""

from watchclock_web.core.feature import Feature, Link

from .api import api
from .pages import report
from .releases import releases

FEATURE = Feature(
    __file__, api=api, pages=[report, releases], link=Link("/report", "Report", "client", place=4)
)
