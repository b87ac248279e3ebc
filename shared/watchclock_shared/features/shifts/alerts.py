"""What the alert for unstaffed hours knows and says, and what is kept of a handover."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Particulars, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.sentence import commas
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
        detail = say_counted(
            "Someone should have been on duty since {time}; if you are here, sign on.",
            "{count} guards should have been on duty since {time}; if you are here, sign on.",
            self.guards_needed,
            time=since,
        )
        too_few = say(
            "Too few guards: {on} of {needed} signed on", on=self.guards_on, needed=self.guards_needed
        )
        return Words(too_few if self.guards_on else say("Nobody is signed on"), detail, self.since)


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
            say_counted("{count} standing alert", "{count} standing alerts", self.standing)
            if self.standing
            else None,
            say_counted(
                "{count} alert that cleared unseen", "{count} alerts that cleared unseen", self.cleared
            )
            if self.cleared
            else None,
            say_counted("{count} round missed or in doubt", "{count} rounds missed or in doubt", self.rounds)
            if self.rounds
            else None,
            say_counted("{count} lapse", "{count} lapses", self.lapses) if self.lapses else None,
            say_counted("{count} mute", "{count} mutes", self.mutes) if self.mutes else None,
            say_counted("{count} silent device", "{count} silent devices", self.silent)
            if self.silent
            else None,
            say_counted("{count} open incident", "{count} open incidents", self.entries)
            if self.entries
            else None,
            say_counted("{count} note", "{count} notes", self.notes) if self.notes else None,
        ]
        return commas(*counts) or say("Nothing to hand over")
