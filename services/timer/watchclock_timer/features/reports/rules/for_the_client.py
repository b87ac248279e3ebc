"""What of the site's own record may go into the report, which is written for the client."""

from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from watchclock_shared.features import Deed
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.reports.guards import GuardName
from watchclock_shared.features.reports.messages import LoggedAlert, Report, TimeOnDuty
from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Lapse

Judged = TypeVar("Judged", Lapse, Round, GridRound)
_SHOWN_WITHOUT_TEXT: set[Deed] = {"acknowledged", "noted"}
REPORTED_DEEDS: set[Deed] = {
    *_SHOWN_WITHOUT_TEXT,
    "asked_for_reminders",
    "stopped_reminders",
    "muted",
    "unmuted",
    "took_break",
    "ended_break",
    "excused",
    "took_back_excuse",
    "excused_round",
    "took_back_round_excuse",
    "redated",
    "kept_times",
    "sent_unread_photo",
}
"""Any other is neither listed nor counted, so a new sort of deed is internal until it is added here."""


def clients_copy(report: Report) -> Report:
    """The report without what each guard pressed, which is the firm's business."""
    guards = [
        replace(each, actions=0, unread_photos=0)
        for each in report.guards
        if each.by_checkpoint or each.round_points
    ]
    return replace(
        report,
        actions=[],
        guards=guards,
        people=[GuardName(guard.guard, guard.name) for guard in guards],
        withdrawals=[
            replace(alert, responses=(), told=[], told_withdrawn=[]) for alert in report.withdrawals
        ],
    )


def action_without_note(action: Action) -> Action:
    """A note that is a guard's reason is shown beside its verdict instead."""
    return replace(action, text=None) if action.kind in _SHOWN_WITHOUT_TEXT else action


def alert_without_notes(alert: Alert) -> Alert:
    return replace(alert, note=None, responses=tuple(replace(each, note=None) for each in alert.responses))


def with_only_released_reasons(judged: Judged) -> Judged:
    if not judged.reasons:
        return judged
    return replace(judged, reasons=[each for each in judged.reasons if each.released_at is not None])


def time_on_duty(shift: GuardShift) -> TimeOnDuty:
    return TimeOnDuty(by=shift.by, start=shift.start, end=shift.end, signed_off=shift.ended == "signed_off")


def logged_alert(alert: Alert, handovers: Collection[int]) -> LoggedAlert:
    """`handovers` are the times at which a guard accepted one, which answers for what had ended unseen."""
    return LoggedAlert(
        id=alert.id,
        rule=alert.rule,
        title=alert.title,
        opened_at=alert.opened_at,
        acked_at=alert.acked_at,
        acked_by=alert.acked_by,
        seen_at_handover=alert.acked_at in handovers,
        resolved_at=alert.resolved_at,
        reason=alert.reason,
    )
