"""Gives a post's visits their length, from their source's active and inactive events."""

from dataclasses import replace

from watchclock_shared.messages.evidence import Visit
from watchclock_shared.messages.records import Event
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.checkpoints.rules.matching import Visited
from watchclock_timer.features.checkpoints.rules.presence import (
    LONGEST_STAY,
    after_active,
    can_still_end,
    episode_key,
    in_order,
    vouched_until,
)
from watchclock_timer.features.checkpoints.rules.schedule import Terms
from watchclock_timer.features.checkpoints.rules.sight import only_checkpoint
from watchclock_timer.features.checkpoints.rules.visits import Episode
from watchclock_timer.features.checkpoints.store.states import CheckpointStates, Schedules, sight_of
from watchclock_timer.features.checkpoints.store.visits import VisitStore

from .lapses import CHECKPOINTS, add_visit, end_alert_if_over, recount_since


def hear_arrival(context: Context, visited: Visited, number: int, event: Event, visit: Visit) -> None:
    ledger = context.ledger
    checkpoint = visited.checkpoint
    key = episode_key(event, visited.via)
    last = ledger[CheckpointStates][checkpoint].episodes.get(key)
    visit = replace(visit, at=in_order(event, visit.at, last))
    if last and visit.at < last.latest_at:
        add_visit(context, checkpoint, number, visit)  # it is late, and newer events have overtaken it
        return
    threshold = ledger[Schedules][checkpoint].latest.threshold
    episode = after_active(last, number, visit.at, threshold, is_paired=bool(event.paired))
    if episode.stage != "repeating":
        visit = replace(visit, until=visit.at + (LONGEST_STAY if episode.stage == "held" else 0))
    add_visit(context, checkpoint, number, visit)
    _remember(context, checkpoint, key, episode)
    if last and last.stage == "held" and (unended := ledger[VisitStore].lasting(checkpoint, last.event)):
        # Its inactive event was lost, so he may have left at any time since he came.
        _end_visit(context, checkpoint, last, unended, until=unended.at, doubtful_until=visit.at)
    elif episode.stage == "held":
        _bring_up_to_date(context, checkpoint, visit.at)


def hear_leaving(context: Context, visited: Visited, event: Event, at: int) -> None:
    checkpoint = visited.checkpoint
    key = episode_key(event, visited.via)
    episode = context.ledger[CheckpointStates][checkpoint].episodes.get(key)
    at = in_order(event, at, episode)
    if episode is None or at < episode.latest_at:
        return
    if episode.stage == "repeating":
        _remember(context, checkpoint, key, None)
        return
    _remember(context, checkpoint, key, replace(episode, stage="paired", left_at=at))
    if episode.stage != "paired":
        _end_episode(context, checkpoint, episode, at)


def cut_short_what_we_cannot_see(context: Context, checkpoint: str) -> None:
    """Ends each stay where its inactive event could first have gone unheard."""
    for episode in context.ledger[CheckpointStates][checkpoint].episodes.values():
        visit = (
            context.ledger[VisitStore].lasting(checkpoint, episode.event) if episode.stage == "held" else None
        )
        if visit and visit.until:
            so_far = min(visit.until, context.now)
            until = _vouched_until(context, checkpoint, visit, so_far)
            if until < so_far:
                _end_visit(context, checkpoint, episode, visit, until, doubtful_until=until)


def follow_edit(context: Context, checkpoint: str, before: Terms, after: Terms) -> None:
    """Ends each episode whose inactive event the post no longer listens to."""
    for key, episode in context.ledger[CheckpointStates][checkpoint].episodes.items():
        if not can_still_end(key, before, after):
            _remember(context, checkpoint, key, None)
            if episode.stage == "held":
                _end_episode(context, checkpoint, episode, after.since)


def _end_episode(context: Context, checkpoint: str, episode: Episode, at: int) -> None:
    ledger = context.ledger
    if visit := ledger[VisitStore].lasting(checkpoint, episode.event):
        until = _vouched_until(context, checkpoint, visit, at)
        state = ledger[CheckpointStates][checkpoint]
        ledger[CheckpointStates].put(checkpoint, replace(state, last_seen=max(state.last_seen or 0, until)))
        _end_visit(context, checkpoint, episode, visit, until, doubtful_until=at)


def _vouched_until(context: Context, checkpoint: str, visit: Visit, end: int) -> int:
    span = (visit.at, max(visit.at, end))
    sight = sight_of(context.ledger, checkpoint, span)
    return vouched_until(sight, visit)


def _end_visit(
    context: Context, checkpoint: str, episode: Episode, visit: Visit, until: int, doubtful_until: int
) -> None:
    context.ledger[VisitStore].add(checkpoint, episode.event, replace(visit, until=until))
    if until < doubtful_until:
        owner = only_checkpoint(checkpoint)
        context.ledger.stretches.add(
            Unwatched(owner=owner, start=until, end=doubtful_until, cause="presence")
        )
    _bring_up_to_date(context, checkpoint, visit.at)


def _remember(context: Context, checkpoint: str, key: str, episode: Episode | None) -> None:
    state = context.ledger[CheckpointStates][checkpoint]
    episodes = {name: each for name, each in (state.episodes | {key: episode}).items() if each}
    context.ledger[CheckpointStates].put(checkpoint, replace(state, episodes=episodes))


def _bring_up_to_date(context: Context, checkpoint: str, since: int) -> None:
    ledger = context.ledger
    state = ledger[CheckpointStates][checkpoint]
    ledger[CheckpointStates].put(
        checkpoint, replace(state, present_until=ledger[VisitStore].present_until(checkpoint))
    )
    # Once a held visit has run out with no inactive event, he may or may not be there, until one comes.
    owner = only_checkpoint(checkpoint)
    ledger.stretches.forget_lasting(owner, "presence")
    for episode in state.episodes.values():
        visit = ledger[VisitStore].lasting(checkpoint, episode.event) if episode.stage == "held" else None
        if visit and visit.until:
            ledger.stretches.add(Unwatched(owner=owner, start=visit.until, cause="presence"))
    recount_since(context, checkpoint, min(since, context.now))
    end_alert_if_over(context, checkpoint)
    if context.being_judged != (CHECKPOINTS, checkpoint):
        context.wake(CHECKPOINTS, checkpoint)
