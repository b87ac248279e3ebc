"""People, and the names and badges by which devices know them."""

from watchclock_shared.feature import Feature

FEATURE = Feature(
    deeds={
        "joined_people": "joined a device's name to an account",
        "parted_people": "took a device's name off an account",
    }
)
