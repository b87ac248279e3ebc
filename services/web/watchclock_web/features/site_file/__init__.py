"""Changing the site file from a browser: its forms, and going back to an earlier version."""

from watchclock_web.core.feature import Feature

from .editor import SiteEditor
from .lists import site_forms
from .trying_addresses import trying
from .versions import versions

FEATURE = Feature(
    __file__,
    pages=[site_forms, versions, trying],
    keeps=[lambda context: SiteEditor(context.web.host.current)],
)
