"""What people do about any alert: acknowledge it, add a note, or ask for reminders."""

from watchclock_shared.feature import Feature

FEATURE = Feature(
    deeds={
        "acknowledged": "acknowledged",
        "noted": "added a note",
        "asked_for_reminders": "asked for a reminder every {duration}",
        "stopped_reminders": "stopped the reminders",
    }
)
