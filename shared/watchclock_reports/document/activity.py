"""The annex's released entries, its hours and drills, and for a shift or a day the log."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfo

from watchclock_reports import activity_words as said
from watchclock_reports.activity_words import LogLine
from watchclock_shared.features.book.messages import ReleasedEntry
from watchclock_shared.features.reports.messages import Report, TimeOnDuty
from watchclock_shared.features.sent_reports.messages import Changes
from watchclock_shared.text.language import say
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_stamp, say_time

from .exceptions import of_drills, of_staffing
from .parts import Column, Line, Row, Section, captioned, verdict_line
from .statements import Statement

_MOST_LINES = 60


@dataclass(frozen=True, slots=True)
class EntryRow:
    number: int
    title: str
    byline: str
    lines: list[str]
    remarks: str
    photos: int


def entries(report: Report) -> Section[ReleasedEntry]:
    return _entries(report, "entries", say("Occurrence book"), report.entries)


def entries_released_since(report: Report, changes: Changes) -> Section[ReleasedEntry]:
    released = [each.entry for each in changes.entries if each.entry and each.cause != "closed"]
    return _entries(report, "earlier-entries", say("Entries about earlier periods"), released)


def _entries(report: Report, name: str, title: str, items: list[ReleasedEntry]) -> Section[ReleasedEntry]:
    return Section(
        name=name, title=title, kind="entries", items=items, row=partial(entry_row, ZoneInfo(report.timezone))
    )


def entry_row(zone: ZoneInfo, entry: ReleasedEntry) -> EntryRow:
    """Past a page of lines the rest run on, so that very short ones cannot fill forty."""
    lines = [isolated(line) for line in entry.text.splitlines() if line.strip()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [" / ".join(lines[_MOST_LINES:])]
    return EntryRow(
        number=entry.number,
        title=said.entry_title(entry),
        byline=said.entry_byline(entry, zone),
        lines=lines,
        remarks=" ".join(said.entry_remarks(entry, zone)),
        photos=entry.photos,
    )


def shortfalls(report: Report) -> Section[Statement]:
    return _statements("unstaffed", say("Hours not staffed"), list(of_staffing(report)))


def drills(report: Report) -> Section[Statement]:
    return _statements("drills", say("Drills not answered"), list(of_drills(report)))


def _statements(name: str, title: str, items: Sequence[Statement]) -> Section[Statement]:
    return Section(
        name=name,
        title=title,
        columns=[Column(say("Verdict"), 22), Column(say("What happened"))],
        items=items,
        row=lambda each: Row([[verdict_line(each.verdict)], [Line(each.text)]]),
    )


def signed_on(report: Report) -> Section[TimeOnDuty]:
    zone = ZoneInfo(report.timezone)

    def row(shift: TimeOnDuty) -> Row:
        return Row(
            [
                [Line(each)]
                for each in (isolated(shift.by), say_stamp(shift.start, zone), said.shift_end(shift, zone))
            ]
        )

    return Section(
        name="signed-on",
        title=say("Signed on"),
        columns=[Column(say("Name")), Column(say("From"), 46), Column(say("To"), 70)],
        items=report.daily.shifts if report.daily else [],
        row=row,
        is_a_log=False,
    )


def log(report: Report) -> Section[LogLine]:
    zone = ZoneInfo(report.timezone)

    def row(line: LogLine) -> Row:
        return Row(
            [
                [Line(say_time(line.at, zone, report.start))],
                [Line(line.kind, "quiet")],
                captioned(line.what, *line.details),
            ]
        )

    return Section(
        name="log",
        title=say("Log"),
        about=[said.log_left_out(report)],
        columns=[Column(say("Time"), 28), Column(say("Kind"), 17), Column(say("What happened"))],
        items=said.log(report),
        row=row,
    )
