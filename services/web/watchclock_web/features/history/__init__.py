"""Everything that happened, as one timeline under one filter."""

from watchclock_shared.text.language import later
from watchclock_web.core.feature import Feature, Link

from .api import api
from .pages import history

FEATURE = Feature(
    __file__, api=api, pages=[history], link=Link("/history", later("History"), "viewer", place=3)
)
