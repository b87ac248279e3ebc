"""A guard's own account of a lapse or a round."""

from watchclock_shared.feature import Feature

FEATURE = Feature(
    deeds={
        "gave_reason": "gave a reason",
        "withheld_reason": "kept a reason from the client's report",
        "restored_reason": "put a reason back in the client's report",
    }
)
