"""The record of drills, and the question that asks the timer for it."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.messages.question import Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import Cause

Outcome = Literal["answered", "waiting", "unanswered", "not_run"]


@dataclass(frozen=True, kw_only=True)
class Drill:
    """One drill. `at` is when it sounded or, if it could not run, when it was due."""

    at: Instant
    due_at: Instant
    outcome: Outcome
    answered_at: Instant | None = None
    answered_by: str | None = None
    answered_in_seconds: int | None = None  # without any time in which Watchclock was off
    alert: str | None = None
    cause: Cause | None = None  # why it could not run, if that is known


@dataclass
class AskDrills(Question[Page[Drill]], Paging):
    """The drills that were due in a period."""

    period: Span
    newest_first: bool = False
