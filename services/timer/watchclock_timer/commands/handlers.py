"""Which function obeys which command."""

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge, AcknowledgeAll, AddNote, Remind
from watchclock_shared.features.checkpoints.messages import (
    ExcuseLapse,
    MuteFor,
    TakeBackExcuse,
    TakeBreak,
    Unmute,
)
from watchclock_shared.features.engine.messages import SettleClock
from watchclock_shared.features.rounds.messages import (
    ExcuseRound,
    MuteRoute,
    TakeBackRoundExcuse,
    UnmuteRoute,
)
from watchclock_shared.messages.question import Command
from watchclock_timer.context import Context
from watchclock_timer.store.answered import Answer

from . import alerts, book, clock, lapses, mutes, reasons, routes, sent_reports, shifts
from .base import Handlers

HANDLERS: Handlers = {
    Acknowledge: alerts.acknowledge,
    AcknowledgeAll: alerts.acknowledge_all,
    AddNote: alerts.add_note,
    Remind: alerts.remind,
    MuteFor: mutes.mute_for,
    TakeBreak: mutes.take_break,
    Unmute: mutes.unmute,
    ExcuseLapse: lapses.excuse,
    TakeBackExcuse: lapses.take_back_excuse,
    MuteRoute: routes.mute_route,
    UnmuteRoute: routes.unmute_route,
    ExcuseRound: routes.excuse_round,
    TakeBackRoundExcuse: routes.take_back_round_excuse,
    SettleClock: clock.settle_clock,
    **book.HANDLERS,
    **shifts.HANDLERS,
    **reasons.HANDLERS,
    **sent_reports.HANDLERS,
}


def obey(context: Context, command: Command, now: int) -> Answer:
    """Every answer is remembered, even if the command was refused or changed nothing. Otherwise a second
    delivery could take effect later, when things have changed: an Unmute could cancel someone's next mute."""
    ledger = context.ledger
    if earlier := ledger.answers.get(command.id):
        return earlier
    handler = HANDLERS.get(type(command))
    if handler is None:
        return Answer(Refusal(f"The timer does not know the command {type(command).__name__}", 501))
    now = max(now, context.now)
    answer = Answer()
    try:
        with ledger.all_or_nothing():
            handler(context, command, now)
    except Refusal as refusal:
        answer = Answer(refusal)
    ledger.answers.add(command.id, answer, now)
    return answer
