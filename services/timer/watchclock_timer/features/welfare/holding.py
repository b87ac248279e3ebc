"""Keeps track of whose each welfare check is, and lets only that guard's deeds answer it."""

from dataclasses import replace

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.messages.evidence import Visit
from watchclock_timer.engine.commands import Acted
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.monitor.lapses import add_visit
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.shifts.monitor import SignedOff
from watchclock_timer.features.shifts.store import ShiftStore

from . import rules
from .rules import Word
from .store import CheckCalls, holder_of

WELFARE = "welfare checks"
"""The name of the monitor that judges their alerts."""
_NO_EVENT = 0


def takes_visit(context: Context, checkpoint: str, visit: Visit) -> bool:
    """Whether a visit answers that check. If it does, the check is its maker's from then on."""
    if visit.how == "action":
        return True  # it comes from `hear_word`, and is known to be his
    ledger = context.ledger
    holder = holder_of(ledger, checkpoint, visit.at)
    standing = ledger.alerts.standing("welfare").get(checkpoint)
    if not rules.answers(visit, holder, standing, _could_be_anothers(context, checkpoint, visit)):
        return False
    schedule = ledger[Schedules][checkpoint]
    call = ledger[CheckCalls].of(checkpoint)
    # Leaving the alert out, since a hold that only that kept alive must begin anew.
    present = rules.holder_at(call, schedule, None, visit.at)
    shift = ledger[ShiftStore].latest_of(visit.by_id) if visit.by_id else None
    hold = rules.hold_from(visit, present, shift.end if shift and shift.ended != "forgot" else None)
    if hold and schedule.window(visit.at):
        ledger[CheckCalls].put(checkpoint, rules.taken_by(call, hold))
    return True


def _could_be_anothers(context: Context, checkpoint: str, visit: Visit) -> bool:
    """Whether the visit's maker holds some other check, or has as good a claim to another that is free."""
    schedules = context.ledger[Schedules]
    is_on_its_beat = visit.via in schedules[checkpoint].latest.covered_by
    for other in context.site.check_calls:
        if other.id == checkpoint or other.id not in schedules.all:
            continue
        holder = holder_of(context.ledger, other.id, visit.at)
        is_free = holder is None and schedules[other.id].window(visit.at) is not None
        is_a_rival = visit.via in other.covered_by or not (other.covered_by or is_on_its_beat)
        if (holder and holder.id == visit.by_id) or (is_free and is_a_rival):
            return True
    return False


def hear_sign_of_life(context: Context, acted: Acted) -> None:
    """Has whatever a guard did answer each check that he holds, unless it was itself a visit to that."""
    ledger = context.ledger
    for checkpoint in list(ledger[CheckCalls].all):
        holder = holder_of(ledger, checkpoint, acted.at)
        if (
            holder
            and holder.id == acted.id
            and acted.at not in ledger[VisitStore].nearest(checkpoint, acted.at)
        ):
            hear_word(
                context, checkpoint, Word(acted.at, acted.received_at, acted.name, acted.id, acted.checkpoint)
            )


def hear_word(context: Context, checkpoint: str, word: Word) -> None:
    """Makes a visit of it. A command is dated by the clock, so that may have to wait for judged time."""
    calls = context.ledger[CheckCalls]
    if word.at > context.now:
        call = calls.of(checkpoint)
        calls.put(checkpoint, replace(call, ahead=(*call.ahead, word)))
        context.wake(WELFARE, checkpoint, word.at)
        return
    # With a `via` it shows only in the check's own history, since the deed is already in everyone else's.
    visit = Visit(
        word.at, None, word.received_at, word.place or checkpoint, how="action", by=word.name, by_id=word.id
    )
    add_visit(context, checkpoint, _NO_EVENT, visit)


def catch_up_with_words(context: Context, checkpoint: str) -> None:
    calls = context.ledger[CheckCalls]
    call = calls.of(checkpoint)
    if call.ahead:
        calls.put(checkpoint, replace(call, ahead=()))
        for word in call.ahead:
            hear_word(context, checkpoint, word)


def let_go(context: Context, signed_off: SignedOff) -> None:
    calls = context.ledger[CheckCalls]
    for checkpoint, call in list(calls.all.items()):
        calls.put(checkpoint, rules.after_signing_off(call, *signed_off))
        context.touch("checkpoints", checkpoint)


def with_holder(snapshot: Snapshot, view: CheckpointView) -> CheckpointView:
    if not view.kind.is_a_check_call:
        return view
    holder = holder_of(snapshot.ledger, view.id, max(snapshot.now, snapshot.clock_now))
    if holder is None or not rules.has_an_account(holder.id):
        return view  # so that each phone goes on asking for it
    return replace(view, held_by=holder.name, held_by_id=holder.id)
