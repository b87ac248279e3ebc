"""What the alert for an altered record knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.text.counts import counted


@dataclass(frozen=True, slots=True, kw_only=True)
class SealBroken(Facts):
    """The ledger differs from its seals. `first` says how, and quotes nothing that anyone wrote."""

    differences: int
    first: str
    type: Literal["seal_broken"] = "seal_broken"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            "The sealed record has been altered",
            f"{self.first} `watchclock verify` lists the {counted(self.differences, 'difference')} "
            "that Watchclock did not make.",
        )
