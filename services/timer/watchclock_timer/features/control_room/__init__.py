"""Watches other Watchclocks: keeps a copy of each one's alerts, notices its silence, and relays commands."""

from watchclock_timer.engine.feature import Feature

from . import commands, morning, queries
from .news import SiteNews
from .silences import SiteSilences
from .store import Aliases, Contacts, HeldSeals, Links, Orders, SiteStates

FEATURE = Feature(
    stores=[Contacts, Links, SiteStates, Aliases, Orders, HeldSeals],
    monitors=[SiteSilences, SiteNews],
    reactions=[commands.relay_response],
    queries={
        "feed": [queries.replies],
        "screen": [queries.site_board],
        "history": [queries.page_of_sites, queries.site_marks, queries.one_site, morning.morning],
    },
    topics=[queries.SITE_STATE],
)
