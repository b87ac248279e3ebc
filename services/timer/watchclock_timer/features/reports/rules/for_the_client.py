"""What of the site's own record may go into the report, which is written for the client."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from watchclock_shared.features import Deed
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.book.messages import Entry
from watchclock_shared.features.reports.messages import LoggedAlert, ReleasedEntry, TimeOnDuty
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


def action_without_note(action: Action) -> Action:
    """A note that is a guard's reason is shown beside its verdict instead."""
    return replace(action, text=None) if action.kind in _SHOWN_WITHOUT_TEXT else action


def alert_without_notes(alert: Alert) -> Alert:
    return replace(alert, note=None, responses=tuple(replace(each, note=None) for each in alert.responses))


def without_withheld_reasons(judged: Judged) -> Judged:
    if not judged.reasons:
        return judged
    return replace(judged, reasons=[each for each in judged.reasons if each.withheld_at is None])


def released_entry(entry: Entry, is_released: Callable[[int], bool]) -> ReleasedEntry:
    """What the client reads of an entry. It lacks the closing note, which may be newer than the release."""
    return ReleasedEntry(
        number=entry.number,
        category=entry.category,
        text=entry.text,
        by=entry.by,
        happened_at=entry.happened_at,
        written_at=entry.written_at,
        about=entry.about,
        photos=entry.photos,
        corrects=entry.corrects if entry.corrects and is_released(entry.corrects) else None,
        corrected_by=list(filter(is_released, entry.corrected_by)),
        is_corrected=bool(entry.corrected_by),
        open=entry.open,
        closed_at=entry.closed_at,
    )


def time_on_duty(shift: GuardShift) -> TimeOnDuty:
    return TimeOnDuty(by=shift.by, start=shift.start, end=shift.end, signed_off=shift.ended == "signed_off")


def logged_alert(alert: Alert) -> LoggedAlert:
    return LoggedAlert(
        id=alert.id,
        rule=alert.rule,
        title=alert.title,
        opened_at=alert.opened_at,
        acked_at=alert.acked_at,
        acked_by=alert.acked_by,
        resolved_at=alert.resolved_at,
        reason=alert.reason,
    )
