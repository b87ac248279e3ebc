"""The sealed record: each day's fingerprint, and the alert for a ledger that no longer agrees with it."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import SealBroken

FEATURE = Feature(
    rules={"seal_broken": Traits(label=later("Record altered"), ends_when_acknowledged=True)},
    facts=[SealBroken],
)
