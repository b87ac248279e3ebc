"""The panic button on a guard's phone."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import PanicPressed
from .records import Panic

# A wired panic button is an `event`, so whoever is told of those is told of a phone's too.
FEATURE = Feature(
    rules={
        "panic": Traits(
            label=later("Panic button"),
            subject="the guard's id",
            opens_when="A guard presses the panic button on the phone.",
            ends_as="`handled`, `superseded`",
            in_clients_log=True,
            dangers=("",),
            someone_must_be_found=True,
            severity="critical",
            goes_with="event",
        )
    },
    facts=[PanicPressed],
    records=[Panic],
)
