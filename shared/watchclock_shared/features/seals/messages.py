"""Seals as the API shows them, and what comparing the ledger with them found."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.evidence import From, To
from watchclock_shared.messages.question import Done, Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import say
from watchclock_shared.text.times import say_stamp

SealKind = Literal["day", "upgrade", "restore", "clock"]
"""`upgrade` is a day from before there were seals. The last two seal no time, and mark a break."""
AmendmentCause = Literal[
    "late_visit",
    "device_clock",
    "excused",
    "excuse_taken_back",
    "written",
    "released",
    "withheld",
    "closed",
    "redated",
    "ended",
    "evidence",
]
"""Why something sealed has changed. `ended` is for what was still going on, and `evidence` for all that
Watchclock learns by itself, such as that a device had been silent."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Seal:
    """One link of the chain. It seals a day, or a shift on a site that sends a report after each.

    A break has the time that it is about in `lost_from` and `lost_to`: what a restore lost, or what had been
    sealed under a wrong clock and will be sealed again.
    """

    number: int
    start: From
    end: To
    fingerprint: str
    sealed_at: Instant
    kind: SealKind
    lost_from: Instant | None = None
    lost_to: Instant | None = None
    pruned: bool = False  # its record is past keeping

    def note(self, zone: tzinfo) -> str | None:
        """What a reader must know of it, if it is not an ordinary day's."""
        sealed_at = say_stamp(self.sealed_at, zone)
        if self.kind == "upgrade":
            return say(
                "It is from before there were seals, and was sealed at the upgrade, on {time}.",
                time=sealed_at,
            )
        if self.lost_to is None:
            return None
        end = say_stamp(self.lost_to, zone)
        lost = say("before {time}", time=end)
        if self.lost_from:
            lost = say("from {start} to {end}", start=say_stamp(self.lost_from, zone), end=end)
        if self.kind == "clock":
            return say(
                "The time {span} was sealed under a wrong clock, and is sealed again once it has passed.",
                span=lost,
            )
        if self.lost_from:
            return say("A backup was restored, which lost what had been recorded {span}.", span=lost)
        return say("The ledger was started afresh, which lost what had been recorded {span}.", span=lost)


@dataclass(kw_only=True)
class AskSeals(Question[Page[Seal]], Paging):
    """The seals that reach into a period, oldest first unless `newest_first`."""

    start: int | None = None
    end: int | None = None
    newest_first: bool = False


@dataclass
class Verified(Question[Done]):
    """The timer's word to itself of what its nightly comparison found. It is safe to repeat."""

    differences: int
    first: str
    digest: str  # of them all, so that the same ones are told once
