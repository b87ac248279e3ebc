"""What an acknowledgement, a note, a request for reminders or a receipt does to an alert."""

from collections.abc import Collection
from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features import TRAITS
from watchclock_shared.features.alerts.messages import Receipt, can_remind
from watchclock_shared.messages.alerts import RESPONSES_KEPT, Alert, AlertResponse, origin_of
from watchclock_shared.messages.question import Command
from watchclock_shared.site.model import Target
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import SECOND
from watchclock_timer.engine.double_taps import just_now, same_author


def acknowledged(alert: Alert, command: Command, note: str | None, now: int) -> Alert | None:
    """The alert once it is acknowledged, or None if that would change nothing."""
    # The guard whom an alert is about cannot keep it from a supervisor.
    stops_escalation = command.role != "guard" or TRAITS[origin_of(alert)[0]].guard_stops_escalation
    escalates = alert.escalates and not stops_escalation
    has_new_note = note is not None and _said_before(alert, command, note) is None
    if alert.acked_at is None:
        alert = replace(alert, acked_at=now, acked_by=command.author, acked_by_id=command.author_id)
    elif escalates == alert.escalates and not has_new_note and not alert.remind_seconds:
        return None
    return replace(
        with_response(alert, AlertResponse("acknowledged", now, command.author, command.author_id, note)),
        status="resolved" if alert.status == "resolved" else "acked",
        escalates=escalates,
        remind_seconds=None,
        remind_from=None,
    )


def with_note(alert: Alert, command: Command, note: str, now: int) -> Alert | None:
    """The alert with that note, or None for a double tap."""
    earlier = _said_before(alert, command, note)
    if earlier and just_now(earlier.at, now):
        return None
    return with_response(alert, AlertResponse("noted", now, command.author, command.author_id, note))


def _said_before(alert: Alert, command: Command, note: str) -> AlertResponse | None:
    """This person's last response, if it has this very note."""
    last = next((each for each in reversed(alert.responses) if same_author(each, command)), None)
    return last if last and last.note == note else None


def with_response(alert: Alert, response: AlertResponse) -> Alert:
    responses = (*alert.responses, response)[-RESPONSES_KEPT:]
    return replace(alert, note=response.note or alert.note, responses=responses)


def with_reminders(alert: Alert, every: int | None, targets: Collection[Target], now: int) -> Alert | None:
    """The alert with reminders that often, or with none. None if that would change nothing."""
    if alert.status == "resolved":
        raise Refusal(later("That alert is over, so there is nothing to be reminded of"), 409)
    if not every:
        return replace(alert, remind_seconds=None, remind_from=None) if alert.remind_seconds else None
    if not can_remind(alert, targets):
        cause = (
            later("No target takes this alert") if targets else later("This site has no target for pushes")
        )
        raise Refusal(
            later("{cause}, so nobody would be reminded; an admin can add one in Setup", cause=cause), 409
        )
    if alert.remind_seconds == every // SECOND and just_now(alert.remind_from or 0, now):
        return None
    return replace(alert, remind_seconds=every // SECOND, remind_from=now)


def with_receipt(alert: Alert, receipt: Receipt) -> Alert | None:
    """The alert once that target has been told, or None if that would change nothing."""
    if receipt.outcome == "told_withdrawn":
        return replace(alert, told_withdrawn=[*alert.told_withdrawn, receipt.target])
    if receipt.outcome != "told" or receipt.target in alert.told:
        return None
    if receipt.at < (alert.raised_at or 0):
        return None  # that push told of the alert as it was before its severity rose
    status = "notified" if alert.status == "open" else alert.status
    return replace(alert, told=[*alert.told, receipt.target], status=status)
