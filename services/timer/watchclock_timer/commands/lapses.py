"""Excusing a lapse, and taking that back."""

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Deed
from watchclock_shared.features.checkpoints.messages import ExcuseLapse, TakeBackExcuse
from watchclock_shared.messages.evidence import Excuse
from watchclock_shared.messages.question import Command
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.rules.excuses import TakingBack, is_new_excuse, needs_taking_back, with_excuses
from watchclock_timer.rules.lapses import gap_of
from watchclock_timer.store.checkpoints import Schedules
from watchclock_timer.store.excuses import ExcuseStore
from watchclock_timer.store.lapses import LapseStore, StoredLapse


def excuse_lapse(context: Context, command: ExcuseLapse, now: int) -> None:
    stored = find_lapse(context, command.lapse)
    given = Excuse(author=command.author, author_id=command.author_id, reason=command.reason, at=now)
    if is_new_excuse(stored.lapse, given):
        context.ledger[ExcuseStore].add(stored.lapse, given)
        _follow_up(context, stored, command, "excused", now, text=command.reason)


def take_back_excuse(context: Context, command: TakeBackExcuse, now: int) -> None:
    stored = find_lapse(context, command.lapse)
    if needs_taking_back(stored.lapse):
        context.ledger[ExcuseStore].add(stored.lapse, TakingBack(command.author, command.author_id, now))
        _follow_up(context, stored, command, "took_back_excuse", now, text=None)


def find_lapse(context: Context, lapse_id: str) -> StoredLapse:
    stored = context.ledger[LapseStore].get(lapse_id)
    if stored is None:
        raise Refusal("There is no such lapse; late evidence may have changed it, so reload", 404)
    return stored


def _follow_up(
    context: Context, stored: StoredLapse, command: Command, deed: Deed, now: int, text: str | None
) -> None:
    """Brings the lapse's verdict up to date, and puts the deed into History."""
    ledger = context.ledger
    checkpoint = stored.lapse.checkpoint
    excuses = ledger[ExcuseStore].covering(checkpoint, gap_of(stored.lapse))
    ledger[LapseStore].put(with_excuses(stored.lapse, excuses), stored.settled)
    name = ledger[Schedules][checkpoint].latest.name
    record_action(context, command, deed, now, about=name, checkpoint=checkpoint, text=text)
