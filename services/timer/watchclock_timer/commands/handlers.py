"""Which function obeys which command."""

from watchclock_shared.errors import Refusal
from watchclock_shared.messages import commands
from watchclock_shared.messages.commands import Command

from ..context import Context
from ..store.answered import Answer
from . import alerts, book, clock, lapses, mutes, reasons, routes, sent_reports, shifts
from .base import Handlers

HANDLERS: Handlers = {
    commands.Acknowledge: alerts.acknowledge,
    commands.AcknowledgeAll: alerts.acknowledge_all,
    commands.AddNote: alerts.add_note,
    commands.Remind: alerts.remind,
    commands.MuteFor: mutes.mute_for,
    commands.TakeBreak: mutes.take_break,
    commands.Unmute: mutes.unmute,
    commands.ExcuseLapse: lapses.excuse,
    commands.TakeBackExcuse: lapses.take_back_excuse,
    commands.MuteRoute: routes.mute_route,
    commands.UnmuteRoute: routes.unmute_route,
    commands.ExcuseRound: routes.excuse_round,
    commands.TakeBackRoundExcuse: routes.take_back_round_excuse,
    commands.SettleClock: clock.settle_clock,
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
