"""Signing on and off."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from .commands import Command
from .question import Paging, Question
from .views import Page
from .wire import Instant

Ending = Literal["signed_off", "forgot", "by_supervisor", "removed"]
"""How a shift ended. With `removed`, it was because the person's account or key was."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GuardShift:
    """One person's time on duty, from signing on until signing off. `to` is null while it lasts."""

    number: int
    by: str  # the name at sign-on
    by_id: str
    start: Annotated[Instant, Field(alias="from")]
    end: Annotated[Instant | None, Field(alias="to")] = None
    ended: Ending | None = None
    ended_by: str | None = None  # the supervisor's name
    note: str | None = None  # for the next guard
    handover: str | None = None  # a summary of what was accepted at sign-on


@dataclass(frozen=True)
class AcceptedHandover:
    """What the person was shown."""

    summary: str
    cleared: list[str]  # the ids of alerts that had cleared with nobody having seen them


@dataclass
class SignOn(Command):
    handover: AcceptedHandover | None = None


@dataclass
class SignOff(Command):
    note: str | None = None


@dataclass
class SignOffOther(Command):
    """It names a shift and not a person, so that a late repeat cannot end that person's next one."""

    shift: int


@dataclass(kw_only=True)
class AskShifts(Question[Page[GuardShift]], Paging):
    """Those that overlap a period, oldest first."""

    start: int | None = None
    end: int | None = None


@dataclass
class AskOnDuty(Question[list[GuardShift]]):
    """Everyone who is signed on, the longest first."""
