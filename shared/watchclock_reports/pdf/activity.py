"""The PDF's released entries, and for a shift or a day who was signed on and the log."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import accumulate
from zoneinfo import ZoneInfo

from watchclock_reports import activity_words as said
from watchclock_reports.words import say_reason
from watchclock_shared.features.reports.messages import ReleasedEntry, Report
from watchclock_shared.features.sent_reports.messages import Latecomers, LateReason
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_stamp, say_time

from .lists import Listing, latest_rows

MOST_ENTRIES = 2000
MOST_CHARACTERS = 600_000
MOST_PHOTOS = 750
_MOST_LINES = 60


@dataclass
class EntryRow:
    number: str
    title: str
    byline: str
    remarks: list[str]
    lines: list[str]
    photos_left_out: str | None


@dataclass
class LateReasonRow:
    name: str
    due: str
    reason: str


@dataclass
class ShiftRow:
    name: str
    start: str
    end: str


@dataclass
class LogRow:
    time: str
    kind: str
    what: str
    details: list[str]


@dataclass
class Daily:
    shifts: Listing[ShiftRow]
    log: Listing[LogRow]


def printed_entries(report: Report, late: Latecomers) -> list[ReleasedEntry]:
    """As many entries as can be typeset in good time. Latecomers get room first, and then the latest."""
    entries = [*report.entries, *late.entries]
    return _latest_within(entries[-MOST_ENTRIES:], MOST_CHARACTERS, lambda entry: len(entry.text))


def pictured_entries(printed: list[ReleasedEntry]) -> list[ReleasedEntry]:
    """Those whose photographs are printed. More would make each too small to show anything."""
    with_photos = [entry for entry in printed if entry.photos]
    return _latest_within(with_photos, MOST_PHOTOS, lambda entry: entry.photos)


def entries_of(
    report: Report, entries: list[ReleasedEntry], printed: list[ReleasedEntry]
) -> Listing[EntryRow]:
    """The rows of one section's entries. `printed` are those that have room in the whole PDF."""
    zone = ZoneInfo(report.timezone)
    with_room = {entry.number for entry in printed}
    pictured = {entry.number for entry in pictured_entries(printed)}
    rows = [_entry_row(each, each.number in pictured, zone) for each in entries if each.number in with_room]
    left_out = None
    if len(rows) < len(entries):
        left_out = (
            f"These are the latest {len(rows):,} of {len(entries):,} entries. "
            "The CSV of entries has them all."
        )
    return Listing(rows, left_out)


def late_reasons_of(report: Report, late: Latecomers) -> Listing[LateReasonRow]:
    zone = ZoneInfo(report.timezone)

    def row(each: LateReason) -> LateReasonRow:
        due = f"{'Round' if each.is_for_round else 'Visit'} due {say_stamp(each.due_at, zone)}"
        return LateReasonRow(isolated(each.name), due, say_reason(each.reason, zone))

    return latest_rows(late.reasons, row, if_empty="")


def daily_of(report: Report) -> Daily | None:
    if report.daily is None:
        return None
    zone = ZoneInfo(report.timezone)
    shifts = [
        ShiftRow(isolated(shift.by), say_stamp(shift.start, zone), said.shift_end(shift, zone))
        for shift in report.daily.shifts
    ]

    def row(line: said.LogLine) -> LogRow:
        return LogRow(say_time(line.at, zone, report.start), line.kind, line.what, line.details)

    log = latest_rows(said.log(report), row, if_empty=said.NOTHING_LOGGED)
    return Daily(
        shifts=Listing(shifts, left_out=None, if_empty=said.NOBODY_SIGNED_ON),
        log=replace(log, introduction=said.log_left_out(report)),
    )


def _entry_row(entry: ReleasedEntry, is_pictured: bool, zone: tzinfo) -> EntryRow:
    photos_left_out = None
    if entry.photos and not is_pictured:
        photos_left_out = f"Photographs with no room here: {entry.photos}. A shorter period's PDF has them."
    return EntryRow(
        number=str(entry.number),
        title=said.entry_title(entry),
        byline=said.entry_byline(entry, zone),
        remarks=said.entry_remarks(entry, zone),
        lines=_lines(entry.text),
        photos_left_out=photos_left_out,
    )


def _lines(text: str) -> list[str]:
    """An entry's lines. Past a page of them the rest run on, so that very short ones cannot fill forty."""
    lines = [isolated(line) for line in text.splitlines() if line.strip()]
    if len(lines) > _MOST_LINES:
        return [*lines[:_MOST_LINES], " / ".join(lines[_MOST_LINES:])]
    return lines


def _latest_within(
    entries: list[ReleasedEntry], room: int, size: Callable[[ReleasedEntry], int]
) -> list[ReleasedEntry]:
    totals = accumulate(map(size, reversed(entries)))
    fitting = sum(total <= room for total in totals)
    return entries[len(entries) - fitting :]
