"""Mutes and breaks, and excusing a lapse."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Deed
from watchclock_shared.features.checkpoints.messages import (
    ExcuseLapse,
    MuteFor,
    TakeBackExcuse,
    TakeBreak,
    Unmute,
)
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.messages.evidence import Excuse, Mute
from watchclock_shared.messages.question import Command
from watchclock_shared.text.language import later
from watchclock_timer.engine.alerts import save
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.double_taps import just_now, same_author

from .monitor.lapses import CHECKPOINTS, standing_alert
from .rules.lapses import TakingBack, gap_of, is_new_excuse, needs_taking_back, with_excuses
from .rules.mutes import break_end, check_may_end, ended, repeats, with_mute
from .store.lapses import ExcuseStore, LapseStore, StoredLapse
from .store.mutes import MuteStore
from .store.states import CheckpointStates, Schedules


def mute_for(context: Context, command: MuteFor, now: int) -> None:
    point = checkpoint_in_file(context, command.checkpoint)
    wanted = _mute(point, command, now, now + command.duration, command.reason)
    if in_force := context.ledger[CheckpointStates][point.id].mute_at(now):
        if repeats(wanted, in_force):
            return
        _put(context, replace(in_force, end=now), now)
    _put(context, wanted, now)
    alert = standing_alert(context, point.id)
    record_action(
        context,
        command,
        "muted",
        now,
        about=point.label,
        checkpoint=point.id,
        alert=alert,
        text=command.reason,
        duration=command.duration,
    )


def take_break(context: Context, command: TakeBreak, now: int) -> None:
    point = checkpoint_in_file(context, command.checkpoint)
    state = context.ledger[CheckpointStates][point.id]
    in_force = state.mute_at(now)
    if in_force and in_force.is_break and same_author(in_force, command) and just_now(in_force.start, now):
        return
    end = break_end(point, context.ledger[Schedules][point.id], state, now)
    if isinstance(end, Refusal):
        raise end
    _put(context, _mute(point, command, now, end, "Break"), now)
    alert = standing_alert(context, point.id)
    record_action(
        context,
        command,
        "took_break",
        now,
        about=point.label,
        checkpoint=point.id,
        alert=alert,
        duration=end - now,
    )


def unmute(context: Context, command: Unmute, now: int) -> None:
    point = checkpoint_in_file(context, command.checkpoint)
    if mute := context.ledger[CheckpointStates][point.id].mute_at(now):
        check_may_end(mute, command.role)
        _put(context, ended(mute, now), now)
        deed: Deed = "ended_break" if mute.is_break else "unmuted"
        record_action(
            context,
            command,
            deed,
            now,
            about=point.label,
            checkpoint=point.id,
            alert=standing_alert(context, point.id),
        )


def checkpoint_in_file(context: Context, name: str) -> Checkpoint:
    if name not in context.site.checkpoint:
        raise Refusal(later("There is no such checkpoint"), 404)
    return context.site.checkpoint[name]


def _mute(point: Checkpoint, command: Command, start: int, end: int, reason: str) -> Mute:
    return Mute(
        checkpoint=point.id,
        start=start,
        end=end,
        author=command.author,
        author_id=command.author_id,
        reason=reason,
        is_break=isinstance(command, TakeBreak),
    )


def _put(context: Context, mute: Mute, now: int) -> None:
    ledger = context.ledger
    name = mute.checkpoint
    ledger[MuteStore].put(mute)
    ledger[CheckpointStates].put(name, with_mute(ledger[CheckpointStates][name], mute))
    context.touch("checkpoints", name)
    context.wake(CHECKPOINTS, name)
    alert = standing_alert(context, name)
    # A mute holds up the alert's escalation and reminders. A guard's own break must not.
    if alert and not mute.is_break:
        save(context, replace(alert, muted_until=mute.end), "update", now)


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
        raise Refusal(later("There is no such lapse; late evidence may have changed it, so reload"), 404)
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
