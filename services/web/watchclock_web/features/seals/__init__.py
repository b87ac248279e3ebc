"""The chain of seals, for programs and on a page."""

from watchclock_web.core.feature import Feature

from .api import api
from .pages import seals

FEATURE = Feature(__file__, api=api, pages=[seals])
