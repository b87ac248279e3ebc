"""The occurrence book, in which guards write down what happened."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.feature import Feature
from watchclock_shared.messages.facts import Particulars


@dataclass(frozen=True)
class AboutEntry(Particulars):
    number: int
    type: Literal["entry"] = "entry"

    def about(self) -> str:
        return f"Entry {self.number}"


FEATURE = Feature(
    particulars=[AboutEntry],
    deeds={
        "released_entry": "released an entry to the client",
        "withheld_entry": "took back the release of an entry",
        "kept_back_entry": "kept an entry from the client",
        "closed_entry": "closed an incident",
    },
)
