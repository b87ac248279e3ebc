"""A control room: a Watchclock that watches sites, as a site watches devices."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import ChainBroken, RemoteAlert, SiteDoubled, SiteSilent
from .records import SiteReported, SitesHeard

FEATURE = Feature(
    rules={
        "remote": Traits(
            label=later("A site's alert"),
            subject="the site and its alert",
            opens_when="A watched site has an alert. A target's `rules` also take it under its own rule.",
            ends_as="As at the site",
            severity_varies=True,
            is_a_copy=True,
        ),
        "site_silent": Traits(
            label=later("Site silent"),
            subject="watched site",
            opens_when="It passes its `silent_after`, unheard or not judging.",
            ends_as="`heard`, `superseded`",
            severity="critical",
        ),
        "site_doubled": Traits(
            label=later("Two computers as one site"),
            subject="watched site",
            opens_when="Two computers report with its token.",
            ends_as="`corrected`",
        ),
    },
    facts=[RemoteAlert, SiteSilent, SiteDoubled, ChainBroken],
    records=[SitesHeard, SiteReported],
)
