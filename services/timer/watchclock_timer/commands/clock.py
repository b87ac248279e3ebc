"""An admin's word on which time was right."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.engine.messages import SettleClock
from watchclock_timer.context import Context
from watchclock_timer.rules.computer_clock import open_question

from .record import record


def settle_clock(context: Context, command: SettleClock, now: int) -> None:
    """The ledger is re-dated at the next pulse, when no record is on its way under the old reading."""
    head = context.ledger.head
    question = open_question(head.clock, now)
    if question is None:
        raise Refusal("There is no question about the clock; someone may just have answered it", 409)
    if command.redate:
        clock = replace(head.clock, answered_yes=True)
        record(context, command, "redated", now, about="The clock", alert=None, duration=abs(question.by))
    elif question.kind == "jumped":
        clock = replace(head.clock, question=None)
        record(context, command, "kept_times", now, about="The clock", alert=None)
    else:
        raise Refusal("If Watchclock's time is the right one, set the computer's clock to it", 409)
    context.ledger.head = replace(head, clock=clock)
