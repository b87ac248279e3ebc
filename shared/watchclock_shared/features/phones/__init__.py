"""Guards' phones, and the labels that they scan."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import WebDown
from .records import PhotoShows, Scan, UnreadPhoto, WebState

FEATURE = Feature(
    rules={
        "web_down": Traits(
            label=later("Not taking scans"),
            subject="site",
            opens_when="On a site with tags or welfare checks, no scan could be stored for a minute.",
            ends_as="`heard`",
            in_clients_log=True,
            severity="critical",
            guard_stops_escalation=True,
        )
    },
    facts=[WebDown],
    records=[Scan, UnreadPhoto, WebState],
    particulars=[PhotoShows],
    deeds={"sent_unread_photo": later("sent a photograph as a scan")},
)
