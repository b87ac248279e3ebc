"""Muting a route, and excusing a round."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Deed
from watchclock_shared.features.rounds.messages import (
    ExcuseRound,
    MuteRoute,
    Round,
    TakeBackRoundExcuse,
    UnmuteRoute,
    route_key,
    route_of,
)
from watchclock_shared.messages.evidence import Excuse, Mute
from watchclock_shared.messages.question import Command
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.alerts import save
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.features.alerts.commands import acknowledge_one
from watchclock_timer.features.checkpoints.rules.lapses import TakingBack
from watchclock_timer.features.checkpoints.rules.mutes import repeats
from watchclock_timer.features.checkpoints.store.lapses import ExcuseStore
from watchclock_timer.features.checkpoints.store.mutes import MuteStore

from .reader import RouteReader
from .recounting import ROUTES
from .rules.alerts import round_of
from .rules.verdicts import is_new_round_excuse, round_needs_taking_back
from .store import Plans, RouteStates


def mute_route(context: Context, command: MuteRoute, now: int) -> None:
    wanted = Mute(
        checkpoint=route_key(command.route),
        start=now,
        end=now + command.duration,
        author=command.author,
        author_id=command.author_id,
        reason=command.reason,
        is_break=False,
    )
    if in_force := _mute_in_force(context, command.route, now):
        if repeats(wanted, in_force):
            return
        context.ledger[MuteStore].put(replace(in_force, end=now))
    _put_mute(context, command.route, wanted, now)
    _record(context, command, "muted", command.route, now, text=command.reason, duration=command.duration)


def unmute_route(context: Context, command: UnmuteRoute, now: int) -> None:
    if in_force := _mute_in_force(context, command.route, now):
        _put_mute(context, command.route, replace(in_force, end=now), now)
        _record(context, command, "unmuted", command.route, now)


def excuse_round(context: Context, command: ExcuseRound, now: int) -> None:
    round = find_round(context, command.round)
    given = Excuse(author=command.author, author_id=command.author_id, reason=command.reason, at=now)
    if is_new_round_excuse(round, given):
        context.ledger[ExcuseStore].add_for_round(round, given)
        _record(context, command, "excused_round", round.route, now, round=round.id, text=command.reason)
        alert = context.ledger.alerts.standing("round").get(round.route)
        if alert and round_of(alert) == round.id:
            acknowledge_one(context, alert, command, now)  # or it would end as one that nobody had seen


def take_back_round_excuse(context: Context, command: TakeBackRoundExcuse, now: int) -> None:
    round = find_round(context, command.round)
    if round_needs_taking_back(round):
        context.ledger[ExcuseStore].add_for_round(round, TakingBack(command.author, command.author_id, now))
        _record(context, command, "took_back_round_excuse", round.route, now, round=round.id)
        _let_it_alert_again(context, round)


def _let_it_alert_again(context: Context, round: Round) -> None:
    """If only the excuse ended its alert, the round is a problem again, which nobody has answered."""
    state = context.ledger[RouteStates][round.route]
    ended = context.ledger.alerts.resolved_during(["round"], round.route, (round.due_at, FOREVER))
    if state.alerted == round.id and ended and ended[-1].reason == "excused":
        context.ledger[RouteStates].put(round.route, replace(state, alerted=None))


def find_round(context: Context, round_id: str) -> Round:
    ledger = context.ledger
    route = route_of(round_id)
    if route in ledger[Plans].all:
        reader = RouteReader(ledger, route, context.now)
        if counted := reader.find(round_id):
            return reader.judged(counted)
    raise Refusal(later("There is no such round"), 404)


def _mute_in_force(context: Context, route: str, now: int) -> Mute | None:
    if route not in context.site.route:
        raise Refusal("There is no such route", 404)
    return next(iter(context.ledger[MuteStore].during((now, now + 1), route_key(route))), None)


def _put_mute(context: Context, route: str, mute: Mute, now: int) -> None:
    context.ledger[MuteStore].put(mute)
    if alert := context.ledger.alerts.standing("round").get(route):
        save(context, replace(alert, muted_until=mute.end), "update", now)  # it holds up the escalation


def _record(
    context: Context,
    command: Command,
    deed: Deed,
    route: str,
    now: int,
    *,
    round: str | None = None,
    text: str | None = None,
    duration: int | None = None,
) -> None:
    context.touch("routes", route)
    # The command is dated by the clock, which judged time reaches a moment later.
    context.wake(ROUTES, route, now)
    is_muting = deed in ("muted", "unmuted")
    record_action(
        context,
        command,
        deed,
        now,
        about=context.ledger[Plans][route].latest.name,
        checkpoint=route_key(route),
        alert=context.ledger.alerts.standing("round").get(route) if is_muting else None,
        round=round,
        text=text,
        duration=duration,
    )
