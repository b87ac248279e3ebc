"""What the alert for unstaffed hours knows and says, and what is kept of a handover."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Particulars, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.times import say_time


@dataclass(frozen=True, slots=True, kw_only=True)
class Unstaffed(Facts):
    """Too few have been signed on since this time, though more had to be and could have been."""

    since: Instant
    guards_on: int = 0
    guards_needed: int = 1
    type: Literal["unstaffed"] = "unstaffed"

    def words(self, zone: tzinfo, now: int) -> Words:
        since = say_time(self.since, zone, now)
        who = "Someone" if self.guards_needed == 1 else f"{self.guards_needed} guards"
        too_few = f"Too few guards: {self.guards_on} of {self.guards_needed} signed on"
        detail = f"{who} should have been on duty since {since}; if you are here, sign on."
        return Words(too_few if self.guards_on else "Nobody is signed on", detail, self.since)


@dataclass(frozen=True)
class HandoverCounts(Particulars):
    """How much of each sort a guard was shown when he took over."""

    standing: int = 0
    cleared: int = 0
    rounds: int = 0
    lapses: int = 0
    mutes: int = 0
    silent: int = 0
    entries: int = 0
    notes: int = 0
    type: Literal["handover"] = "handover"

    def text(self) -> str:
        counts = [
            (self.standing, "standing alert", "standing alerts"),
            (self.cleared, "alert that cleared unseen", "alerts that cleared unseen"),
            (self.rounds, "round missed or in doubt", "rounds missed or in doubt"),
            (self.lapses, "lapse", "lapses"),
            (self.mutes, "mute", "mutes"),
            (self.silent, "silent device", "silent devices"),
            (self.entries, "open incident", "open incidents"),
            (self.notes, "note", "notes"),
        ]
        said = [f"{count:,} {one if count == 1 else several}" for count, one, several in counts if count]
        return ", ".join(said) or "Nothing to hand over"
