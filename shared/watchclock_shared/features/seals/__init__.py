"""The sealed record: each day's fingerprint, and the alert for a ledger that no longer agrees with it."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import SealBroken

FEATURE = Feature(
    rules={
        "seal_broken": Traits(
            label=later("Record altered"),
            subject="site, or watched site",
            opens_when="The ledger differs from its seals, and Watchclock did not change it. In a "
            "control room, a site's chain no longer continues the one held.",
            ends_as="`corrected`, `handled`, `superseded`",
            ends_when_acknowledged=True,
        )
    },
    facts=[SealBroken],
)
