"""Reports that send themselves."""

from watchclock_web.core.feature import Feature

from .api import api
from .pages import sent_reports

FEATURE = Feature(__file__, api=api, pages=[sent_reports])
