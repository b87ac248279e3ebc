"""Giving a reason for a lapse or a round, and releasing one to the client or keeping it back."""

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Deed
from watchclock_shared.features.reasons.messages import (
    GiveLapseReason,
    GiveRoundReason,
    ReleaseReason,
    WithholdReason,
    note_is_a_reason,
)
from watchclock_shared.features.rounds.alerts import RoundMissed
from watchclock_shared.features.rounds.messages import route_key, route_of
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.question import Command
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.features.alerts.commands import RespondedTo
from watchclock_timer.features.checkpoints.commands import find_lapse
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.rounds.commands import find_round
from watchclock_timer.features.rounds.store import Plans

from . import rules
from .rules import StoredReason, Subject
from .store import ReasonStore


def give_lapse_reason(context: Context, command: GiveLapseReason, now: int) -> None:
    lapse = find_lapse(context, command.lapse).lapse
    subject = rules.overdue_subject(lapse.checkpoint, [(lapse.due_at, lapse.end or FOREVER)], now)
    if _keep(context, subject, command, command.reason, now):
        _record(context, subject, command, "gave_reason", command.reason, now)


def give_round_reason(context: Context, command: GiveRoundReason, now: int) -> None:
    round = find_round(context, command.round)
    rules.check_needs_a_reason(round)
    subject = rules.round_subject(round)
    if _keep(context, subject, command, command.reason, now):
        _record(context, subject, command, "gave_reason", command.reason, now)


def release_reason(context: Context, command: ReleaseReason, now: int) -> None:
    stored = _numbered(context, command.number)
    if stored.reason.released_at is None:
        context.ledger[ReasonStore].release(command.number, command.author, now)
        _record(context, stored.subject, command, "released_reason", stored.reason.reason, now)


def withhold_reason(context: Context, command: WithholdReason, now: int) -> None:
    stored = _numbered(context, command.number)
    if stored.reason.withheld_at is None:
        context.ledger[ReasonStore].withhold(command.number, command.author, now)
        _record(context, stored.subject, command, "withheld_reason", stored.reason.reason, now)


def _numbered(context: Context, number: int) -> StoredReason:
    stored = context.ledger[ReasonStore].get(number)
    if stored is None:
        raise Refusal("There is no such reason", 404)
    return stored


def take_note_as_reason(context: Context, response: RespondedTo) -> None:
    """Keeps a guard's note on an alert as his reason. History has the note already, and is not told again."""
    alert, command, note, now = response
    if note and note_is_a_reason(alert, command.role) and (subject := _subject_of(context, alert, now)):
        _keep(context, subject, command, note, now)


def _subject_of(context: Context, alert: Alert, now: int) -> Subject | None:
    if isinstance(alert.facts, RoundMissed):
        return Subject(alert.facts.round, (alert.facts.opens_at, alert.facts.due_at))
    stood = (alert.opened_at, alert.resolved_at or FOREVER)
    overdue = context.ledger[LapseStore].overdue_during(alert.subject, stood)
    return rules.overdue_subject(alert.subject, overdue, now) if overdue else None


def _keep(context: Context, subject: Subject, command: Command, text: str, now: int) -> bool:
    """Whether it was new."""
    store = context.ledger[ReasonStore]
    here = [each for each in store.during(subject.span) if each.subject.about == subject.about]
    if rules.is_said_already(rules.reasons_during(here, subject.span), command, text):
        return False
    store.add(subject, author=command.author, author_id=command.author_id, reason=text, at=now)
    return True


def _record(context: Context, subject: Subject, command: Command, deed: Deed, text: str, now: int) -> None:
    ledger = context.ledger
    round = None
    if subject.about in ledger[Schedules].all:
        key = subject.about
        name = ledger[Schedules][key].latest.name
    else:
        round = subject.about
        route = route_of(round)
        key = route_key(route)
        name = ledger[Plans][route].latest.name
    record_action(context, command, deed, now, about=name, checkpoint=key, round=round, text=text)
