"""What people do about any alert: acknowledge it, add a note, or ask for reminders."""

from watchclock_shared.feature import Feature
from watchclock_shared.text.language import later

FEATURE = Feature(
    deeds={
        "acknowledged": later("acknowledged"),
        "noted": later("added a note"),
        "asked_for_reminders": later("asked for a reminder every {duration}"),
        "stopped_reminders": later("stopped the reminders"),
    }
)
