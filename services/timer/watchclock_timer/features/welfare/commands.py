"""A supervisor's word that he has reached a guard who missed a check."""

from watchclock_shared.errors import Refusal
from watchclock_shared.features.welfare.messages import SayReached
from watchclock_timer.engine.alerts import carry_out, save
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Resolve
from watchclock_timer.features.alerts.rules import acknowledged

from .holding import hear_word
from .rules import Word


def say_reached(context: Context, command: SayReached, now: int) -> None:
    """Ends the alert, and starts the guard's countdown again. The check stays his."""
    alert = context.ledger.alerts.get(command.alert)
    if alert.rule != "welfare":
        raise Refusal("That alert is not about a welfare check", 409)
    if alert.status == "resolved":
        return
    if seen := acknowledged(alert, command, command.note, now):
        save(context, seen, "ack", now)
    record_action(context, command, "reached_guard", now, about=alert.title, alert=alert, text=command.note)
    carry_out(context, "welfare", alert.subject, Resolve("reached"), now)
    hear_word(context, alert.subject, Word(now, now))
