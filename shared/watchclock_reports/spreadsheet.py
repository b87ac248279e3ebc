"""The patrol report as CSV: tables of checkpoints, of lapses and of rounds."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import tzinfo
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from watchclock_shared.features import TRAITS
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.reports.rounds import Grid, GridRound, PointCounts, RouteFigures
from watchclock_shared.features.rounds.words import FLAG_WORDS, ROUND_WORDS
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.text.labels import VERDICT_WORDS
from watchclock_shared.time.durations import SECOND

from .csv_table import (
    Columns,
    Item,
    Value,
    about,
    about_with_offsets,
    flag,
    share,
    site_time,
    table,
    time_with_offset,
)
from .reason_words import Judged, reasons
from .remarks import left_out_of_total
from .round_words import CELL_WORDS, headline
from .words import checkpoint_names, evidence, excuses, lapse_length, without_isolates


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
        "watched_share": lambda item: share(item.watched_share),
        "compliance": lambda item: share(item.compliance),
        "rule": lambda item: item.rule,
        "threshold_seconds": lambda item: item.threshold_seconds,
        "covered_visits": lambda item: item.covered_visits,
        "duty_seconds": lambda item: item.duty_seconds,
        "watched_seconds": lambda item: item.watched_seconds,
        "judged_seconds": lambda item: item.judged_seconds,
        "overdue_seconds": lambda item: item.overdue_seconds,
        # This is a column, since a row of totals would be counted twice by whoever sums a column.
        "site_compliance": lambda _: share(report.total.compliance),
        **about(report),
        # New columns go last, since people's spreadsheets refer to the older ones by position.
        "compliance_at_least": lambda item: share(item.compliance_at_least),
        "site_compliance_at_least": lambda _: share(report.total.compliance_at_least),
        "unverified_overdue_seconds": lambda item: item.unverified_overdue_seconds,
        "unexcused_seconds": lambda item: item.unexcused_seconds,
        "carried_over": lambda item: item.carried_over,
        "withdrawn_alerts": lambda item: withdrawn[item.checkpoint],
        "in_total": lambda item: flag(item.in_total),
        **about_with_offsets(report),
        **(_round_columns(report.routes_total) if report.routes_total else {}),
        **({"visited_by": partial(_visited_by, report)} if report.people else {}),
    }
    return table(columns, report.items)


def _visited_by(report: Report, item: Figures) -> str:
    counts = ((guard.name, guard.by_checkpoint.get(item.checkpoint)) for guard in report.guards)
    return "; ".join(f"{name}: {count}" for name, count in counts if count)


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
        "from": lambda lapse: site_time(lapse.start, zone),
        "due_at": lambda lapse: site_time(lapse.due_at, zone),
        "to": lambda lapse: None if lapse.end is None else site_time(lapse.end, zone),
        "gap_seconds": lambda lapse: lapse_length(lapse, report.as_of) // SECOND,
        "threshold_seconds": lambda lapse: lapse.threshold_seconds,
        "longest_watched_seconds": lambda lapse: lapse.longest_watched_seconds,
        "excused_by": lambda lapse: lapse.excuse.author if lapse.excuse else None,
        "excuse": lambda lapse: lapse.excuse.reason if lapse.excuse else None,
        # Excel draws the invisible marks around right-to-left text as boxes.
        "evidence": lambda lapse: without_isolates(" ".join(evidence(lapse, zone, names))),
        "lapse": lambda lapse: lapse.id,
        **about(report),
        "carried_over": lambda lapse: flag(lapse.due_at < report.start),
        "in_total": lambda lapse: flag(lapse.due_at >= report.start and lapse.checkpoint not in apart),
        "excuses": lambda lapse: without_isolates(" ".join(excuses(lapse, zone))),
        "from_iso": lambda lapse: time_with_offset(lapse.start, zone),
        "due_at_iso": lambda lapse: time_with_offset(lapse.due_at, zone),
        "to_iso": lambda lapse: None if lapse.end is None else time_with_offset(lapse.end, zone),
        **about_with_offsets(report),
    }
    if report.people:
        columns = {
            **columns,
            "visit_before_by": lambda lapse: lapse.visit_before.by if lapse.visit_before else None,
            "visit_after_by": lambda lapse: lapse.visit_after.by if lapse.visit_after else None,
        }
    lapses = [*report.carried_over, *report.lapses]
    return table({**columns, **_duty_and_reasons(lapses, lambda lapse: lapse, zone)}, lapses)


def _duty_and_reasons(
    all_judged: Sequence[Judged], judged_in: Callable[[Item], Judged], zone: tzinfo
) -> Columns[Item]:
    """Both columns or neither, so that each is always in the same place."""
    if not any(each.on_duty or each.reasons for each in all_judged):
        return {}
    return {
        "on_duty": lambda row: "; ".join(judged_in(row).on_duty),
        "reasons": lambda row: without_isolates(" ".join(reasons(judged_in(row), zone))),
    }


def render_rounds_csv(report: Report) -> bytes:
    """The grids, which must be whole: a row for each round, a column for each point, and last who walked."""
    zone = ZoneInfo(report.timezone)
    summary = headline(report.routes_total) if report.routes_total else None
    columns: Columns[_RoundRow] = {
        "route": lambda row: row.grid.route,
        "name": lambda row: row.grid.name,
        "opens_at": lambda row: site_time(row.round.opens_at, zone),
        "due_at": lambda row: site_time(row.round.due_at, zone),
        "verdict": lambda row: ROUND_WORDS[row.round.verdict],
        "first_verdict": lambda row: ROUND_WORDS[row.round.first_verdict],
        "flags": lambda row: ", ".join(FLAG_WORDS[each] for each in row.round.flags),
        "points": lambda row: len(row.cells),
        "visited": lambda row: row.round.cells.count("visited"),
        "in_total": lambda row: flag(row.round.verdict is not None),
        "round": lambda row: row.round.id,
        "site_rounds_summary": lambda _: summary,
        **about(report),
        "opens_at_iso": lambda row: time_with_offset(row.round.opens_at, zone),
        "due_at_iso": lambda row: time_with_offset(row.round.due_at, zone),
        **about_with_offsets(report),
        # With its id, since two points may share a name, or have that of another column.
        **{
            f"{point.name} [{point.checkpoint}]": partial(_cell_of, point.checkpoint)
            for grid in report.grids
            for point in grid.points
        },
    }
    if report.people:
        columns = {
            **columns,
            "walked_by": lambda row: "; ".join(row.round.walkers),
            "points_by": _points_by,
            "sent_late": lambda row: _sent_late(row, zone),
        }
    rounds = [round for grid in report.grids for round in grid.rounds]
    columns = {**columns, **_duty_and_reasons(rounds, _round_in, zone)}
    his = {round.id for round in report.guard_rounds}
    rows = (
        _round_row(grid, round, zone)
        for grid in report.grids
        for round in grid.rounds
        if not report.guard or round.id in his
    )
    return table(columns, rows)


class _RoundRow(NamedTuple):
    grid: Grid
    round: GridRound
    cells: dict[str, str]  # by checkpoint


def _round_in(row: _RoundRow) -> GridRound:
    return row.round


def _round_row(grid: Grid, round: GridRound, zone: tzinfo) -> _RoundRow:
    cells = {
        point.checkpoint: CELL_WORDS[cell] if at is None else site_time(at, zone)
        for point, cell, at in zip(grid.points, round.cells, round.visited_at, strict=True)
        if cell != "absent"
    }
    return _RoundRow(grid, round, cells)


def _points_by(row: _RoundRow) -> str:
    named = zip(row.grid.points, row.round.by, strict=False)  # `by` is empty if the round names nobody
    return "; ".join(f"{point.name}: {name}" for point, name in named if name)


def _sent_late(row: _RoundRow, zone: tzinfo) -> str:
    scans = zip(row.grid.points, row.round.by, row.round.received_at, strict=False)
    return "; ".join(
        f"{point.name}: {name}, made {row.cells[point.checkpoint]}, arrived {site_time(received_at, zone)}"
        for point, name, received_at in scans
        if received_at is not None
    )


def _cell_of(checkpoint: str, row: _RoundRow) -> Value:
    return row.cells.get(checkpoint)
