"""Who did what, as CSV: guards, visits, actions and the late scans that changed a verdict."""

from operator import attrgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.checkpoints.words import was_sent_late
from watchclock_shared.features.reports.guards import ChangedVerdict, GuardFigures, LateScan
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.text.labels import VERDICT_WORDS

from .csv_table import Columns, about, about_with_offsets, flag, site_time, table, time_with_offset
from .words import checkpoint_names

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
)


def render_guards_csv(report: Report) -> bytes:
    columns: Columns[GuardFigures] = {
        **{field: attrgetter(field) for field in _GUARD_FIELDS},
        **about(report),
        **about_with_offsets(report),
    }
    return table(columns, report.guards)


def render_visits_csv(report: Report) -> bytes:
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)
    columns: Columns[VisitView] = {
        "checkpoint": lambda visit: visit.checkpoint,
        "name": lambda visit: names.get(visit.checkpoint, visit.checkpoint),
        "at": lambda visit: site_time(visit.at, zone),
        "received_at": lambda visit: site_time(visit.received_at, zone),
        "by": lambda visit: visit.by,
        "by_id": lambda visit: visit.by_id,
        "how": lambda visit: visit.how,
        "sent_late": lambda visit: flag(was_sent_late(visit.how, visit.at, visit.received_at)),
        "sent_by": lambda visit: visit.sent_by,
        **about(report),
        "at_iso": lambda visit: time_with_offset(visit.at, zone),
        "received_at_iso": lambda visit: time_with_offset(visit.received_at, zone),
        **about_with_offsets(report),
    }
    return table(columns, report.visits)


def render_actions_csv(report: Report) -> bytes:
    zone = ZoneInfo(report.timezone)
    columns: Columns[Action] = {
        "at": lambda action: site_time(action.at, zone),
        "by": lambda action: action.author,
        "by_id": lambda action: action.author_id,
        "kind": lambda action: action.kind,
        "what": lambda action: action.what,
        "about": lambda action: action.about,
        "text": lambda action: action.text,
        **about(report),
        "at_iso": lambda action: time_with_offset(action.at, zone),
        **about_with_offsets(report),
    }
    return table(columns, report.actions)


class _LateRow(NamedTuple):
    changed: ChangedVerdict
    scan: LateScan


def render_late_scans_csv(report: Report) -> bytes:
    """A scan that changed two verdicts has two rows."""
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)
    columns: Columns[_LateRow] = {
        "checkpoint": lambda row: row.scan.checkpoint,
        "name": lambda row: names.get(row.scan.checkpoint, row.scan.checkpoint),
        "at": lambda row: site_time(row.scan.at, zone),
        "received_at": lambda row: site_time(row.scan.received_at, zone),
        "by": lambda row: row.scan.by,
        "by_id": lambda row: row.scan.by_id,
        "sent_by": lambda row: row.scan.sent_by,
        "changed": lambda row: row.changed.name,
        "round": lambda row: row.changed.round,
        "due_at": lambda row: site_time(row.changed.due_at, zone),
        "verdict": lambda row: ROUND_WORDS[row.changed.verdict] if row.changed.verdict else "No lapse",
        "verdict_without": lambda row: VERDICT_WORDS[row.changed.without],
        "late_rounds_not_examined": lambda _: report.late_rounds_not_examined,
        **about(report),
        "at_iso": lambda row: time_with_offset(row.scan.at, zone),
        "received_at_iso": lambda row: time_with_offset(row.scan.received_at, zone),
        "due_at_iso": lambda row: time_with_offset(row.changed.due_at, zone),
        **about_with_offsets(report),
    }
    return table(columns, (_LateRow(each, scan) for each in report.changed_verdicts for scan in each.scans))
