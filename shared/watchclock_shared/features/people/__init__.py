"""People, and the names and badges by which devices know them."""

from watchclock_shared.feature import Feature
from watchclock_shared.text.language import later

FEATURE = Feature(
    deeds={
        "joined_people": later("joined a device's name to an account"),
        "parted_people": later("took a device's name off an account"),
    }
)
