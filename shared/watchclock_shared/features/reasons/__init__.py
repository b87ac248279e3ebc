"""A guard's own account of a lapse or a round."""

from watchclock_shared.feature import Feature
from watchclock_shared.text.language import later

FEATURE = Feature(
    deeds={
        "gave_reason": later("gave a reason"),
        "released_reason": later("released a reason to the client"),
        "withheld_reason": later("kept a reason from the client's report"),
        "restored_reason": later("put a reason back in the client's report"),  # only 0.2.0 stored this
    }
)
