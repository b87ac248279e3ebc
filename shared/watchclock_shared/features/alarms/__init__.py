"""A device's own events that need someone, such as a fall or a fire."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import AlarmReported
from .site import Alarm, alarm_mistakes

FEATURE = Feature(
    rules={
        "event": Traits(
            label=later("Camera event"),
            subject="`device/source/kind`",
            opens_when="A device reports an alarm.",
            ends_as="`handled`, `superseded`, `restored`",
            in_clients_log=True,
            dangers=("/fall", "/fire", "/panic"),
            severity_varies=True,
            guard_stops_escalation=True,
            well_again="restored",
        )
    },
    facts=[AlarmReported],
    checks={Alarm: alarm_mistakes},
)
