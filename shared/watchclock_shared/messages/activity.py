"""What the client's report says of the occurrence book and of shifts.

These have only what the client may read, so that a field added to an entry or a shift never reaches him
by accident.
"""

from dataclasses import dataclass

from ..traits import Rule
from .evidence import From, OpenTo
from .question import Question
from .views import Reason
from .wire import Instant


@dataclass(frozen=True, slots=True, kw_only=True)
class ReleasedEntry:
    """`corrects` and `corrected_by` name only released entries. `photos` is how many it has."""

    number: int
    category: str
    text: str
    by: str
    happened_at: Instant
    written_at: Instant
    about: str | None
    photos: int
    corrects: int | None
    corrected_by: list[int]
    is_corrected: bool  # true even if the client may not read the correction
    open: bool
    closed_at: Instant | None


@dataclass(frozen=True, slots=True, kw_only=True)
class TimeOnDuty:
    """One person's shift. `to` is null while it lasts, and is not his own word unless he `signed_off`."""

    by: str
    start: From
    end: OpenTo
    signed_off: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class LoggedAlert:
    id: str
    rule: Rule
    title: str
    opened_at: Instant
    acked_at: Instant | None
    acked_by: str | None
    resolved_at: Instant | None
    reason: Reason | None


@dataclass(frozen=True, slots=True, kw_only=True)
class DailyActivity:
    """With the report's rounds and entries, these make up the log of a shift or a day."""

    shifts: list[TimeOnDuty]
    alerts: list[LoggedAlert]
    has_more_alerts: bool  # there were too many, and these are the latest


@dataclass
class AskAwaitingRelease(Question[int]):
    """How many entries of a period are not released. It is no part of the report, which the client reads."""

    start: int
    end: int
