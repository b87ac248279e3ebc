"""Signing on and off, with the handover that comes first."""

from watchclock_web.core.feature import Feature

from .api import api
from .pages import shifts

FEATURE = Feature(__file__, api=api, pages=[shifts])
