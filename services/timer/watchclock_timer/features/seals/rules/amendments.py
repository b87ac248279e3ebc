"""Why each change to a sealed row was made, and by whom."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from watchclock_shared.features.seals.messages import AmendmentCause
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.features.rounds.rules.timetable import round_id

from .records import Row, RowChange

WORDS = frozenset({"text", "reason", "author", "category", "about", "photographs"})
"""The columns of an entry, a reason or an excuse that the timer never changes."""


class Why(NamedTuple):
    cause: AmendmentCause
    author: str | None = None  # None for a device, or for Watchclock itself


@dataclass(frozen=True, slots=True, kw_only=True)
class Amendment:
    number: int
    at: int
    after_seal: int  # the latest seal when it was made; it amends no later one
    change: RowChange
    why: Why


def explain(
    change: RowChange, alongside: Sequence[RowChange], late_visits: Callable[[str, Span], list[Visit]]
) -> Why:
    """The cause of one change. `alongside` are the excuses, and the visits that moved, in the same moment.

    `late_visits` gives those that have just come for a round or a checkpoint, and were made in that time.
    """
    subject = _subject_of(change)
    if subject is None:
        return _own_cause(change)
    about, span = subject
    start, end = span
    for other in alongside:
        row = other.row
        if (
            other.table == "excuses"
            and row["checkpoint"] == about
            and row["start"] < end
            and start < row["end"]
        ):
            return _own_cause(other)
    if visits := late_visits(about, span):
        return Why("late_visit", _names(visit.by for visit in visits))
    if any(other.table == "visits" for other in alongside):
        return Why("device_clock")
    return Why("ended" if (change.before or {}).get("end") == FOREVER else "evidence")


def could_be_the_timers(change: RowChange, is_redating: bool) -> bool:
    """Whether the timer ever does that. It rewords nothing, and only re-dating takes words out of a day."""
    if change.table not in ("entries", "reasons", "excuses") or change.before is None:
        return True
    return WORDS.isdisjoint(change.columns) if change.after else is_redating


def bears_on_others(change: RowChange) -> bool:
    return change.table == "excuses" or _own_cause(change).cause == "device_clock"


def _subject_of(change: RowChange) -> tuple[str, Span] | None:
    """The round or checkpoint of a row that is worked out from others, and the time that bears on it."""
    row = change.before or change.row
    match change.table:
        case "rounds":
            return round_id(row["route"], row["opens"], row["number"]), (row["opens"], row["closes"])
        case "lapses":
            return row["checkpoint"], (row["start"], row["end"])
        case "verdicts":
            return row["about"], (row["start"], row["end"])
    return None


def _own_cause(change: RowChange) -> Why:
    row = change.row
    is_new = change.before is None
    match change.table:
        case "visits" if is_new:
            return Why("late_visit", row.get("by"))
        case "visits":
            return Why("ended" if change.columns == ["until"] else "device_clock")
        case "excuses":
            return Why("excused" if "reason" in row else "excuse_taken_back", row["author"])
        case "entries" | "reasons":
            return _decision(row, change.columns)
        case "shifts" if "note" in change.columns:
            return Why("written", row["by"])
        case "shifts":
            return Why("ended", row.get("ended_by", row["by"] if row.get("ended") == "signed_off" else None))
    return Why("ended" if change.columns == ["end"] else "evidence")


def _decision(row: Row, columns: list[str]) -> Why:
    """What was last done to an entry or a reason."""
    deeds: tuple[AmendmentCause, ...] = ("released", "withheld", "closed")
    for deed in deeds:
        if f"{deed}_at" in columns and f"{deed}_at" in row:
            return Why(deed, row.get(f"{deed}_by"))
    return Why("written", row["author"])


def _names(names: Iterable[str | None]) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, names))) or None
