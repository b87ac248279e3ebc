"""The tunnel, by which a control room gives a site an HTTPS address."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.text.language import later

from .alerts import TunnelDown
from .records import TunnelState
from .site import Tunnels, mistakes_in_control_room, mistakes_in_tunnels

FEATURE = Feature(
    rules={
        "tunnel_down": Traits(
            label=later("HTTPS address not working"),
            subject="site",
            opens_when="Its HTTPS address has not worked for a minute, though its reports get through.",
            ends_as="`heard`",
            guard_stops_escalation=True,
        )
    },
    facts=[TunnelDown],
    records=[TunnelState],
    checks={Tunnels: mistakes_in_tunnels, ControlRoom: mistakes_in_control_room},
)
