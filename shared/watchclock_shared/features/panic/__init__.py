"""The panic button on a guard's phone."""

from watchclock_shared.feature import Feature, Traits

from .alerts import PanicPressed
from .records import Panic

FEATURE = Feature(
    rules={
        "panic": Traits(
            label="Panic button", in_clients_log=True, someone_must_be_found=True, severity="critical"
        )
    },
    facts=[PanicPressed],
    records=[Panic],
)
