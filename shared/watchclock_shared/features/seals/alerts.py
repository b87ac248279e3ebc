"""What the alert for an altered record knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.sentence import spaced


@dataclass(frozen=True, slots=True, kw_only=True)
class SealBroken(Facts):
    """The ledger differs from its seals. `first` says how, and quotes nothing that anyone wrote."""

    differences: int
    first: str
    type: Literal["seal_broken"] = "seal_broken"

    def words(self, zone: tzinfo, now: int) -> Words:
        listed = say_counted(
            "`watchclock verify` lists the {count} difference that Watchclock did not make.",
            "`watchclock verify` lists the {count} differences that Watchclock did not make.",
            self.differences,
        )
        return Words(say("The sealed record has been altered"), spaced(self.first, listed))
