"""The patrol report as CSV that Excel opens right: tables of checkpoints, of lapses and of rounds."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import tzinfo
from functools import partial
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.report import Figures, Report
from watchclock_shared.messages.round_report import Grid, GridRound, PointCounts, RouteFigures
from watchclock_shared.text.labels import FLAG_WORDS, ROUND_WORDS, VERDICT_WORDS
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import local
from watchclock_shared.traits import TRAITS

from .remarks import left_out_of_total
from .round_words import CELL_WORDS, headline
from .words import checkpoint_names, evidence, excuses, lapse_length, without_isolates

Item = TypeVar("Item")
Value = str | int | float | None
Columns = Mapping[str, Callable[[Item], Value]]
"""Each column's heading, and how to get its value from the item that a row is about."""

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def render_csv(report: Report) -> bytes:
    withdrawn = Counter(alert.subject for alert in report.withdrawals if TRAITS[alert.rule].about_checkpoint)
    columns: Columns[Figures] = {
        "checkpoint": lambda item: item.checkpoint,
        "name": lambda item: item.name,
        "visits": lambda item: item.visits,
        "missed": lambda item: item.missed,
        "unverified": lambda item: item.unverified,
        "excused": lambda item: item.excused,
        "longest_gap_seconds": lambda item: item.longest_gap_seconds,
        "watched_share": lambda item: _share(item.watched_share),
        "compliance": lambda item: _share(item.compliance),
        "rule": lambda item: item.rule,
        "threshold_seconds": lambda item: item.threshold_seconds,
        "covered_visits": lambda item: item.covered_visits,
        "duty_seconds": lambda item: item.duty_seconds,
        "watched_seconds": lambda item: item.watched_seconds,
        "judged_seconds": lambda item: item.judged_seconds,
        "overdue_seconds": lambda item: item.overdue_seconds,
        # This is a column, since a row of totals would be counted twice by whoever sums a column.
        "site_compliance": lambda _: _share(report.total.compliance),
        **_about(report),
        # New columns go last, since people's spreadsheets refer to the older ones by position.
        "compliance_at_least": lambda item: _share(item.compliance_at_least),
        "site_compliance_at_least": lambda _: _share(report.total.compliance_at_least),
        "unverified_overdue_seconds": lambda item: item.unverified_overdue_seconds,
        "unexcused_seconds": lambda item: item.unexcused_seconds,
        "carried_over": lambda item: item.carried_over,
        "withdrawn_alerts": lambda item: withdrawn[item.checkpoint],
        "in_total": lambda item: _flag(item.in_total),
        **_about_with_offsets(report),
        **(_round_columns(report.routes_total) if report.routes_total else {}),
    }
    return _table(columns, report.items)


def _round_columns(total: RouteFigures) -> Columns[Figures]:
    """Columns, since rows for routes would be taken for checkpoints by whatever reads this file."""

    def own(item: Figures) -> PointCounts:
        return item.on_rounds or PointCounts()

    return {
        "site_rounds_summary": lambda _: headline(total),
        "site_rounds": lambda _: total.rounds,
        "site_rounds_done": lambda _: total.done,
        "site_rounds_missed": lambda _: total.missed,
        "site_rounds_unverified": lambda _: total.unverified,
        "site_rounds_excused": lambda _: total.excused,
        "site_points": lambda _: total.points.expected,
        "site_points_visited": lambda _: total.points.visited,
        "rounds": lambda item: own(item).expected,
        "rounds_visited": lambda item: own(item).visited,
        "rounds_missed": lambda item: own(item).missed,
        "rounds_unverified": lambda item: own(item).unverified,
        "rounds_excused": lambda item: own(item).excused,
    }


def render_lapses_csv(report: Report) -> bytes:
    """Those carried over come first. `to` is empty for a lapse that is still running."""
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)
    apart = left_out_of_total(report)
    columns: Columns[Lapse] = {
        "checkpoint": lambda lapse: lapse.checkpoint,
        "name": lambda lapse: names.get(lapse.checkpoint, lapse.checkpoint),
        "verdict": lambda lapse: VERDICT_WORDS[lapse.verdict],
        "first_verdict": lambda lapse: VERDICT_WORDS[lapse.first_verdict],
        "from": lambda lapse: _time(lapse.start, zone),
        "due_at": lambda lapse: _time(lapse.due_at, zone),
        "to": lambda lapse: None if lapse.end is None else _time(lapse.end, zone),
        "gap_seconds": lambda lapse: lapse_length(lapse, report.as_of) // SECOND,
        "threshold_seconds": lambda lapse: lapse.threshold_seconds,
        "longest_watched_seconds": lambda lapse: lapse.longest_watched_seconds,
        "excused_by": lambda lapse: lapse.excuse.author if lapse.excuse else None,
        "excuse": lambda lapse: lapse.excuse.reason if lapse.excuse else None,
        # Excel draws the invisible marks around right-to-left text as boxes.
        "evidence": lambda lapse: without_isolates(" ".join(evidence(lapse, zone, names))),
        "lapse": lambda lapse: lapse.id,
        **_about(report),
        "carried_over": lambda lapse: _flag(lapse.due_at < report.start),
        "in_total": lambda lapse: _flag(lapse.due_at >= report.start and lapse.checkpoint not in apart),
        "excuses": lambda lapse: without_isolates(" ".join(excuses(lapse, zone))),
        "from_iso": lambda lapse: _time_with_offset(lapse.start, zone),
        "due_at_iso": lambda lapse: _time_with_offset(lapse.due_at, zone),
        "to_iso": lambda lapse: None if lapse.end is None else _time_with_offset(lapse.end, zone),
        **_about_with_offsets(report),
    }
    return _table(columns, [*report.carried_over, *report.lapses])


def render_rounds_csv(report: Report) -> bytes:
    """The grids, which must be whole: a row for each round, and last a column for each point."""
    zone = ZoneInfo(report.timezone)
    summary = headline(report.routes_total) if report.routes_total else None
    columns: Columns[_RoundRow] = {
        "route": lambda row: row.grid.route,
        "name": lambda row: row.grid.name,
        "opens_at": lambda row: _time(row.round.opens_at, zone),
        "due_at": lambda row: _time(row.round.due_at, zone),
        "verdict": lambda row: ROUND_WORDS[row.round.verdict],
        "first_verdict": lambda row: ROUND_WORDS[row.round.first_verdict],
        "flags": lambda row: ", ".join(FLAG_WORDS[flag] for flag in row.round.flags),
        "points": lambda row: len(row.cells),
        "visited": lambda row: row.round.cells.count("visited"),
        "in_total": lambda row: _flag(row.round.verdict is not None),
        "round": lambda row: row.round.id,
        "site_rounds_summary": lambda _: summary,
        **_about(report),
        "opens_at_iso": lambda row: _time_with_offset(row.round.opens_at, zone),
        "due_at_iso": lambda row: _time_with_offset(row.round.due_at, zone),
        **_about_with_offsets(report),
        # With its id, since two points may share a name, or have that of another column.
        **{
            f"{point.name} [{point.checkpoint}]": partial(_cell_of, point.checkpoint)
            for grid in report.grids
            for point in grid.points
        },
    }
    return _table(columns, (_round_row(grid, round, zone) for grid in report.grids for round in grid.rounds))


class _RoundRow(NamedTuple):
    grid: Grid
    round: GridRound
    cells: dict[str, str]  # by checkpoint


def _round_row(grid: Grid, round: GridRound, zone: tzinfo) -> _RoundRow:
    cells = {
        point.checkpoint: CELL_WORDS[cell] if at is None else _time(at, zone)
        for point, cell, at in zip(grid.points, round.cells, round.visited_at, strict=True)
        if cell != "absent"
    }
    return _RoundRow(grid, round, cells)


def _cell_of(checkpoint: str, row: _RoundRow) -> Value:
    return row.cells.get(checkpoint)


def _table(columns: Columns[Item], items: Iterable[Item]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel")
    writer.writerow(map(_inert, columns))
    for item in items:
        writer.writerow(_inert(value_of(item)) for value_of in columns.values())
    # Without the byte order mark, Excel reads the file in the computer's legacy code page.
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _about(report: Report) -> Columns[object]:
    """The same in every row, so that rows pasted together from several reports can be told apart."""
    zone = ZoneInfo(report.timezone)
    period_from = _time(report.start, zone)
    period_to = _time(report.end, zone)
    as_of = _time(report.as_of, zone)
    return {
        "site": lambda _: report.site,
        "period_from": lambda _: period_from,
        "period_to": lambda _: period_to,
        "timezone": lambda _: report.timezone,
        "as_of": lambda _: as_of,
    }


def _about_with_offsets(report: Report) -> Columns[object]:
    zone = ZoneInfo(report.timezone)
    period_from = _time_with_offset(report.start, zone)
    period_to = _time_with_offset(report.end, zone)
    as_of = _time_with_offset(report.as_of, zone)
    return {
        "period_from_iso": lambda _: period_from,
        "period_to_iso": lambda _: period_to,
        "as_of_iso": lambda _: as_of,
    }


def _inert(value: Value) -> Value:
    """A leading apostrophe stops a spreadsheet from running what a user typed as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _time(at: int, zone: tzinfo) -> str:
    """With a `T` or an offset, Excel would keep it as text."""
    return f"{local(at, zone):%Y-%m-%d %H:%M:%S}"


def _time_with_offset(at: int, zone: tzinfo) -> str:
    """Each time has this twin, for programs, and for the hour that comes twice when the clocks go back."""
    return local(at, zone).isoformat(timespec="seconds")


def _flag(is_so: bool) -> int:
    """A number, since spreadsheets read TRUE and FALSE only in their own language."""
    return int(is_so)


def _share(share: float | None) -> float | None:
    """Only a perfect figure reads 1."""
    if share is None:
        return None
    return 1 if share >= 1 else min(round(share, 4), 0.9999)
