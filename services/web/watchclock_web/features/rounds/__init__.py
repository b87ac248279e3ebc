"""Routes and their rounds."""

from watchclock_web.core.feature import Feature

from .api import api
from .pages import round_page

FEATURE = Feature(__file__, api=api, pages=[round_page])
