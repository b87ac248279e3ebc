"""A control room: a Watchclock that watches sites, as a site watches devices."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import ChainBroken, RemoteAlert, SiteDoubled, SiteSilent
from .records import SiteReported, SitesHeard

FEATURE = Feature(
    rules={
        "remote": Traits(label=later("A site's alert"), severity_varies=True, is_a_copy=True),
        "site_silent": Traits(label=later("Site silent"), severity="critical"),
        "site_doubled": Traits(label=later("Two computers as one site")),
    },
    facts=[RemoteAlert, SiteSilent, SiteDoubled, ChainBroken],
    records=[SitesHeard, SiteReported],
)
