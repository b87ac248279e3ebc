"""The patrol report, on screen and as files."""

from watchclock_web.core.feature import Feature, Link

from .api import api
from .pages import report

FEATURE = Feature(__file__, api=api, pages=[report], link=Link("/report", "Report", "viewer", place=4))
