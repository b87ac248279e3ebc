"""The occurrence book, in which guards write down what happened."""

from watchclock_shared.feature import Feature

FEATURE = Feature(
    deeds={
        "released_entry": "released an entry to the client",
        "withheld_entry": "took back the release of an entry",
        "closed_entry": "closed an incident",
    }
)
