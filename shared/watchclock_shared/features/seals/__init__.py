"""The sealed record: each day's fingerprint, and the alert for a ledger that no longer agrees with it."""

from watchclock_shared.feature import Feature, Traits

from .alerts import SealBroken

FEATURE = Feature(
    rules={"seal_broken": Traits(label="Record altered", ends_when_acknowledged=True)}, facts=[SealBroken]
)
