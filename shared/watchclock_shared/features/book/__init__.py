"""The occurrence book, in which guards write down what happened."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.feature import Feature
from watchclock_shared.messages.facts import Particulars
from watchclock_shared.text.language import later, say


@dataclass(frozen=True)
class AboutEntry(Particulars):
    number: int
    type: Literal["entry"] = "entry"

    def about(self) -> str:
        return say("Entry {number}", number=str(self.number))


FEATURE = Feature(
    particulars=[AboutEntry],
    deeds={
        "released_entry": later("released an entry to the client"),
        "withheld_entry": later("took back the release of an entry"),
        "kept_back_entry": later("kept an entry from the client"),
        "closed_entry": later("closed an incident"),
    },
)
