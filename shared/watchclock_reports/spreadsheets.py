"""The patrol report as CSV, with a table for each of its lists."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import tzinfo
from functools import partial
from operator import attrgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from watchclock_shared.features import TRAITS
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.book.messages import ReleasedEntry
from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.checkpoints.words import was_sent_late
from watchclock_shared.features.reports.guards import ChangedVerdict, GuardFigures, LateScan
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.reports.rounds import Grid, GridRound, PointCounts, RouteFigures
from watchclock_shared.features.rounds.words import FLAG_WORDS, ROUND_WORDS
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.text.direction import without_isolates
from watchclock_shared.text.labels import VERDICT_WORDS
from watchclock_shared.time.durations import SECOND

from .csv_table import Columns, Item, Time, Value, flag, share, site_time, table
from .remarks import left_out_of_total
from .round_words import CELL_WORDS, headline
from .words import Judged, checkpoint_names, evidence, excuses, lapse_length, reasons

_GUARD_FIELDS = (
    "guard",
    "name",
    "visits",
    "ok_calls",
    "rounds_walked",
    "rounds_shared",
    "round_points",
    "late_scans",
    "verdicts_changed",
    "unread_photos",
    "actions",
    "scans_by_photo",
    "scans_by_link",
)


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
    }
    then: Columns[Figures] = {
        "compliance_at_least": lambda item: share(item.compliance_at_least),
        "site_compliance_at_least": lambda _: share(report.total.compliance_at_least),
        "unverified_overdue_seconds": lambda item: item.unverified_overdue_seconds,
        "unexcused_seconds": lambda item: item.unexcused_seconds,
        "carried_over": lambda item: item.carried_over,
        "withdrawn_alerts": lambda item: withdrawn[item.checkpoint],
        "in_total": lambda item: flag(item.in_total),
    }
    last: Columns[Figures] = {
        **(_round_columns(report.routes_total) if report.routes_total else {}),
        **({"visited_by": partial(_visited_by, report)} if report.people else {}),
    }
    return table(report, report.items, columns, then, last)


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
    """A row for each lapse.

    Those carried over come first. `to` is empty for a lapse that is still running.
    """
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)
    apart = left_out_of_total(report)
    columns: Columns[Lapse] = {
        "checkpoint": lambda lapse: lapse.checkpoint,
        "name": lambda lapse: names.get(lapse.checkpoint, lapse.checkpoint),
        "verdict": lambda lapse: VERDICT_WORDS[lapse.verdict],
        "first_verdict": lambda lapse: VERDICT_WORDS[lapse.first_verdict],
        "from": Time(lambda lapse: lapse.start),
        "due_at": Time(lambda lapse: lapse.due_at),
        "to": Time(lambda lapse: lapse.end),
        "gap_seconds": lambda lapse: lapse_length(lapse, report.as_of) // SECOND,
        "threshold_seconds": lambda lapse: lapse.threshold_seconds,
        "longest_watched_seconds": lambda lapse: lapse.longest_watched_seconds,
        "excused_by": lambda lapse: lapse.excuse.author if lapse.excuse else None,
        "excuse": lambda lapse: lapse.excuse.reason if lapse.excuse else None,
        # Excel draws the invisible marks around right-to-left text as boxes.
        "evidence": lambda lapse: without_isolates(" ".join(evidence(lapse, zone, names))),
        "lapse": lambda lapse: lapse.id,
    }
    then: Columns[Lapse] = {
        "carried_over": lambda lapse: flag(lapse.due_at < report.start),
        "in_total": lambda lapse: flag(lapse.due_at >= report.start and lapse.checkpoint not in apart),
        "excuses": lambda lapse: without_isolates(" ".join(excuses(lapse, zone))),
    }
    last: dict[str, Callable[[Lapse], Value]] = {}
    if report.people:
        last = {
            "visit_before_by": lambda lapse: lapse.visit_before.by if lapse.visit_before else None,
            "visit_after_by": lambda lapse: lapse.visit_after.by if lapse.visit_after else None,
        }
    lapses = [*report.carried_over, *report.lapses]
    return table(report, lapses, columns, then, {**last, **_duty_and_reasons(lapses, lambda it: it, zone)})


def _duty_and_reasons(
    all_judged: Sequence[Judged], judged_in: Callable[[Item], Judged], zone: tzinfo
) -> Columns[Item]:
    """The columns for who was on duty and their reasons: both or neither, so that neither moves."""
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
        "opens_at": Time(lambda row: row.round.opens_at),
        "due_at": Time(lambda row: row.round.due_at),
        "verdict": lambda row: ROUND_WORDS[row.round.verdict],
        "first_verdict": lambda row: ROUND_WORDS[row.round.first_verdict],
        "flags": lambda row: ", ".join(FLAG_WORDS[each] for each in row.round.flags),
        "points": lambda row: len(row.cells),
        "visited": lambda row: row.round.cells.count("visited"),
        "in_total": lambda row: flag(row.round.verdict is not None),
        "round": lambda row: row.round.id,
        "site_rounds_summary": lambda _: summary,
    }
    last: Columns[_RoundRow] = {
        # With its id, since two points may share a name, or have that of another column.
        **{
            f"{point.name} [{point.checkpoint}]": partial(_cell_of, point.checkpoint)
            for grid in report.grids
            for point in grid.points
        },
    }
    if report.people:
        last = {
            **last,
            "walked_by": lambda row: "; ".join(row.round.walkers),
            "points_by": _points_by,
            "sent_late": lambda row: _sent_late(row, zone),
        }
    rounds = [round for grid in report.grids for round in grid.rounds]
    last = {
        **last,
        **_duty_and_reasons(rounds, _round_in, zone),
        "excused_by": lambda row: row.round.excuse.author if row.round.excuse else None,
        "excuse": lambda row: row.round.excuse.reason if row.round.excuse else None,
    }
    his = {round.id for round in report.guard_rounds}
    rows = (
        _round_row(grid, round, zone)
        for grid in report.grids
        for round in grid.rounds
        if not report.guard or round.id in his
    )
    return table(report, rows, columns, last=last)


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
        f"{point.name}: {name or 'no name'}, made {row.cells[point.checkpoint]}, "
        f"arrived {site_time(received_at, zone)}"
        for point, name, received_at in scans
        if received_at is not None
    )


def _cell_of(checkpoint: str, row: _RoundRow) -> Value:
    return row.cells.get(checkpoint)


def render_guards_csv(report: Report) -> bytes:
    columns: Columns[GuardFigures] = {
        **{field: attrgetter(field) for field in _GUARD_FIELDS},
    }
    return table(report, report.guards, columns)


def render_visits_csv(report: Report) -> bytes:
    names = checkpoint_names(report)
    columns: Columns[VisitView] = {
        "checkpoint": lambda visit: visit.checkpoint,
        "name": lambda visit: names.get(visit.checkpoint, visit.checkpoint),
        "at": Time(lambda visit: visit.at),
        "received_at": Time(lambda visit: visit.received_at),
        "by": lambda visit: visit.by,
        "by_id": lambda visit: visit.by_id,
        "how": lambda visit: visit.how,
        "sent_late": lambda visit: flag(was_sent_late(visit.at, visit.received_at)),
        "sent_by": lambda visit: visit.sent_by,
        "proof": lambda visit: visit.proof,
        "time_uncertain": lambda visit: flag(visit.time_uncertain),
    }
    return table(report, report.visits, columns)


def render_actions_csv(report: Report) -> bytes:
    columns: Columns[Action] = {
        "at": Time(lambda action: action.at),
        "by": lambda action: action.author,
        "by_id": lambda action: action.author_id,
        "kind": lambda action: action.kind,
        "what": lambda action: action.what,
        "about": lambda action: action.about,
        "text": lambda action: action.text,
    }
    return table(report, report.actions, columns)


class _LateRow(NamedTuple):
    changed: ChangedVerdict
    scan: LateScan


def render_late_scans_csv(report: Report) -> bytes:
    """A scan that changed two verdicts has two rows."""
    names = checkpoint_names(report)
    columns: Columns[_LateRow] = {
        "checkpoint": lambda row: row.scan.checkpoint,
        "name": lambda row: names.get(row.scan.checkpoint, row.scan.checkpoint),
        "at": Time(lambda row: row.scan.at),
        "received_at": Time(lambda row: row.scan.received_at),
        "by": lambda row: row.scan.by,
        "by_id": lambda row: row.scan.by_id,
        "sent_by": lambda row: row.scan.sent_by,
        "changed": lambda row: row.changed.name,
        "round": lambda row: row.changed.round,
        "due_at": Time(lambda row: row.changed.due_at),
        "verdict": lambda row: ROUND_WORDS[row.changed.verdict] if row.changed.verdict else "No lapse",
        "verdict_without": lambda row: ROUND_WORDS[row.changed.without],
        "late_rounds_not_examined": lambda _: report.late_rounds_not_examined,
        "flags": lambda row: "; ".join(row.changed.flags),
        "flags_without": lambda row: "; ".join(row.changed.flags_without),
        "time_uncertain": lambda row: flag(row.scan.time_uncertain),
    }
    return table(
        report, (_LateRow(each, scan) for each in report.changed_verdicts for scan in each.scans), columns
    )


def render_entries_csv(report: Report) -> bytes:
    columns: Columns[ReleasedEntry] = {
        "number": lambda entry: entry.number,
        "happened_at": Time(lambda entry: entry.happened_at),
        "written_at": Time(lambda entry: entry.written_at),
        "by": lambda entry: entry.by,
        "category": lambda entry: entry.category,
        "about": lambda entry: entry.about,
        "text": lambda entry: entry.text,
        "photos": lambda entry: entry.photos,
        "corrects": lambda entry: entry.corrects,
        "corrected_by": lambda entry: "; ".join(map(str, entry.corrected_by)),
        "is_corrected": lambda entry: flag(entry.is_corrected),
        "open": lambda entry: flag(entry.open),
        "closed_at": Time(lambda entry: entry.closed_at),
    }
    return table(report, report.entries, columns)


CSV_FORMATS = {
    "csv": render_csv,
    "lapses-csv": render_lapses_csv,
    "rounds-csv": render_rounds_csv,
    "guards-csv": render_guards_csv,
    "visits-csv": render_visits_csv,
    "actions-csv": render_actions_csv,
    "late-scans-csv": render_late_scans_csv,
    "entries-csv": render_entries_csv,
}
