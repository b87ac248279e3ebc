"""Excusing a lapse."""

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.commands import ExcuseLapse
from watchclock_shared.messages.evidence import Excuse

from ..context import Context
from ..rules.lapses import excused
from .record import record


def excuse(context: Context, command: ExcuseLapse, now: int) -> None:
    ledger = context.ledger
    stored = ledger.lapses.get(command.lapse)
    if stored is None:
        raise Refusal("There is no such lapse; late evidence may have changed it, so reload", 404)
    given = Excuse(author=command.author, author_id=command.author_id, reason=command.reason, at=now)
    lapse = excused(stored.lapse, given)
    ledger.excuses.add(lapse, given)
    ledger.lapses.put(lapse, stored.settled)
    name = ledger.schedules[lapse.checkpoint].latest.name
    record(
        context,
        command,
        "excused",
        now,
        about=name,
        checkpoint=lapse.checkpoint,
        alert=None,
        text=command.reason,
    )
