"""A guard's own account of a lapse or a round."""

from watchclock_shared.feature import Feature

FEATURE = Feature(
    deeds={
        "gave_reason": "gave a reason",
        "released_reason": "released a reason to the client",
        "withheld_reason": "kept a reason from the client's report",
        "restored_reason": "put a reason back in the client's report",  # only 0.2.0 stored this
    }
)
