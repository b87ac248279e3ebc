"""Excusing a lapse, and taking that back."""

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Deed
from watchclock_shared.features.checkpoints.messages import ExcuseLapse, TakeBackExcuse
from watchclock_shared.messages.evidence import Excuse
from watchclock_shared.messages.question import Command
from watchclock_timer.context import Context
from watchclock_timer.rules.excuses import TakingBack, is_new_excuse, needs_taking_back, with_excuses
from watchclock_timer.rules.lapses import gap_of
from watchclock_timer.store.lapses import StoredLapse

from .record import record


def excuse(context: Context, command: ExcuseLapse, now: int) -> None:
    stored = find_lapse(context, command.lapse)
    given = Excuse(author=command.author, author_id=command.author_id, reason=command.reason, at=now)
    if is_new_excuse(stored.lapse, given):
        context.ledger.excuses.add(stored.lapse, given)
        _follow_up(context, stored, command, "excused", now, text=command.reason)


def take_back_excuse(context: Context, command: TakeBackExcuse, now: int) -> None:
    stored = find_lapse(context, command.lapse)
    if needs_taking_back(stored.lapse):
        context.ledger.excuses.add(stored.lapse, TakingBack(command.author, command.author_id, now))
        _follow_up(context, stored, command, "took_back_excuse", now, text=None)


def find_lapse(context: Context, lapse_id: str) -> StoredLapse:
    stored = context.ledger.lapses.get(lapse_id)
    if stored is None:
        raise Refusal("There is no such lapse; late evidence may have changed it, so reload", 404)
    return stored


def _follow_up(
    context: Context, stored: StoredLapse, command: Command, deed: Deed, now: int, text: str | None
) -> None:
    """Brings the lapse's verdict up to date, and puts the deed into History."""
    ledger = context.ledger
    checkpoint = stored.lapse.checkpoint
    excuses = ledger.excuses.covering(checkpoint, gap_of(stored.lapse))
    ledger.lapses.put(with_excuses(stored.lapse, excuses), stored.settled)
    name = ledger.schedules[checkpoint].latest.name
    record(context, command, deed, now, about=name, checkpoint=checkpoint, alert=None, text=text)
