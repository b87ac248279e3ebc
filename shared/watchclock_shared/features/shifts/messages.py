"""Signing on and off."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.messages.evidence import From, OpenTo, To
from watchclock_shared.messages.question import Command, Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.time.durations import HOUR, MINUTE

from .alerts import HandoverCounts

LONGEST_NOTE = 1000
ASKED_BEFORE = 15 * MINUTE
"""For this long before someone is taken to have forgotten to sign off, he is asked if he is staying."""
Ending = Literal["signed_off", "forgot", "by_supervisor", "removed"]
"""How a shift ended. With `removed`, it was because the person's account was."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GuardShift:
    """One person's time on duty, from signing on until signing off. `to` is null while it lasts."""

    number: int
    by: str  # the name at sign-on
    by_id: str
    start: From
    end: OpenTo = None
    ended: Ending | None = None
    ended_by: str | None = None  # the supervisor's name
    note: str | None = None  # for the next guard
    noted_at: Instant | None = None  # when that was last added to
    handover: str | None = None  # a summary of what was accepted at sign-on


@dataclass(frozen=True)
class AcceptedHandover:
    """What the person was shown."""

    summary: HandoverCounts
    cleared: list[str]  # the ids of alerts that had cleared with nobody having seen them


@dataclass
class SignOn(Command):
    handover: AcceptedHandover | None = None


@dataclass
class SignOff(Command):
    note: str | None = None


@dataclass
class StayOn(Command):
    """Says that the guard of that shift is still at work, which keeps him signed on for an hour."""

    shift: int


@dataclass
class SignOffOther(Command):
    """Ends someone else's shift. It names the shift, so that a late repeat cannot end that person's next."""

    shift: int


@dataclass(kw_only=True)
class AskShifts(Question[Page[GuardShift]], Paging):
    """Those that overlap a period, oldest first."""

    start: int | None = None
    end: int | None = None


@dataclass
class AskOnDuty(Question[list[GuardShift]]):
    """Everyone who is signed on, the longest first."""


@dataclass
class Staff:
    """What the wall knows of shifts."""

    in_use: bool  # the site has staffed hours, or someone has signed on lately
    recent: list[GuardShift]  # as far back as the wall shows visits
    signed_off_at: dict[int, int] = field(default_factory=dict)  # unless he stays, by his shift's number

    @property
    def on_duty(self) -> list[GuardShift]:
        return [shift for shift in self.recent if shift.end is None]

    def asked_if_staying(self, now: int) -> list[GuardShift]:
        return [shift for shift in self.on_duty if now >= self.signed_off_at[shift.number] - ASKED_BEFORE]

    def notes_after(self, at: int) -> list[GuardShift]:
        """The shifts that left a note after that time."""
        return [shift for shift in self.recent if (shift.noted_at or 0) > at]

    def late_notes(self, now: int) -> list[GuardShift]:
        """Shifts that left a note in the last hour, after someone on duty had read the handover."""
        first_on = min((shift.start for shift in self.on_duty), default=now)
        return self.notes_after(max(first_on, now - HOUR))

    def names_at(self, at: int | None) -> list[str]:
        if at is None:
            return []
        return [each.by for each in self.recent if each.start <= at and (each.end is None or at < each.end)]


@dataclass
class AskStaff(Question[Staff]):
    pass


@dataclass(frozen=True, slots=True, kw_only=True)
class Shortfall:
    """A time in which too few were signed on. It is `unverified` if nobody could have signed on."""

    start: From
    end: To
    guards_on: int
    guards_needed: int
    verdict: Literal["missed", "unverified"]


@dataclass(frozen=True, slots=True, kw_only=True)
class HoursStaffed:
    """Time that was staffed, against what `[site] staffed` asked for. Two guards for an hour are two hours.

    `shortfalls` leaves out those of under 15 minutes, which raise no alert either.
    """

    asked_seconds: int
    staffed_seconds: int
    unverified_seconds: int
    shortfalls: list[Shortfall]
