"""A control room's pages: its sites on the wall, each site's page, the morning view, and adding sites."""

from watchclock_shared.text.language import later
from watchclock_web.core.feature import Feature, Link
from watchclock_web.features.setup.pages import SetupPanel

from . import adding
from .api import api
from .pages import sites
from .wall import SITES

FEATURE = Feature(
    __file__,
    api=api,
    pages=[sites, adding.adding_sites],
    link=Link("/morning", later("Morning"), "viewer", 2, lambda site, caller: bool(site.watched_sites)),
    parts=[SITES, SetupPanel(adding.setup_panel)],
)
