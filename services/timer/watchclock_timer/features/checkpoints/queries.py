"""How checkpoints stand now, their mutes and their lapses."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features import CHECKPOINT_RULES
from watchclock_shared.features.checkpoints.messages import (
    AskCheckpoints,
    AskLapses,
    AskMutes,
    CheckpointView,
)
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.checkpoints.words import SENT_LATE_AFTER
from watchclock_shared.features.rounds.messages import route_in
from watchclock_shared.messages.evidence import Lapse, Mute
from watchclock_shared.messages.question import Page
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_shared.vocabulary import BlindCause
from watchclock_timer.engine.feature import StateTopic
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.queries import Snapshot, cursor_number, page_of, page_of_ids

from .rules.alerts import due_at, due_soon_from, state_of, state_with_no_threshold
from .rules.lapses import gap_of, make_lapse
from .rules.mutes import break_end
from .rules.schedule import Gap, Schedule
from .rules.sight import Evidence
from .rules.visits import CheckpointState
from .store.lapses import LapseStore, StoredLapse
from .store.mutes import MuteStore
from .store.states import CheckpointStates, Schedules, sight_of


@dataclass(frozen=True, slots=True)
class _Point:
    """One checkpoint, with what is needed to show it."""

    settings: Checkpoint
    schedule: Schedule
    state: CheckpointState
    now: int
    gap: Gap | None


def page_of_checkpoints(snapshot: Snapshot, ask: AskCheckpoints) -> Page[CheckpointView]:
    return page_of_ids(snapshot.site.checkpoint, ask, partial(checkpoint_views, snapshot))


def checkpoint_views(snapshot: Snapshot, names: Collection[str]) -> list[CheckpointView]:
    ledger = snapshot.ledger
    states = ledger[CheckpointStates].some(names)
    alert_ids = ledger.alerts.standing_ids(CHECKPOINT_RULES, names)
    points = []
    for name in names:
        if name in states and name in snapshot.site.checkpoint:
            schedule = snapshot.ledger[Schedules][name]
            # Terms that were set a moment ago are ahead of the time judged.
            now = max(snapshot.now, schedule.latest.since)
            if schedule.latest.kind.is_a_check_call and not snapshot.listening:
                now = max(now, snapshot.clock_now)  # judged time stands still, and its countdown must not
            gap = schedule.running_gap(states[name].quiet_from, now)
            points.append(_Point(snapshot.site.checkpoint[name], schedule, states[name], now, gap))
    # Blind time is enough to run a checkpoint's clock. Only a verdict needs the rest.
    oldest_gap = min((point.gap.start if point.gap else point.now for point in points), default=FOREVER)
    evidence = Evidence(ledger.stretches.blind_since(oldest_gap), mutes=[])
    return [
        snapshot.completed(
            _checkpoint_view(each, evidence, alert_ids.get(each.settings.id), snapshot.listening)
        )
        for each in points
    ]


def _checkpoint_view(
    point: _Point, evidence: Evidence, alert_id: str | None, listening: bool
) -> CheckpointView:
    settings = point.settings
    gap = point.gap
    blind: BlindCause | None = None
    due = None
    if settings.kind.is_a_check_call:
        due = gap.due if gap else None
    elif gap:
        sight = evidence.sight(settings.id, point.schedule, gap.span(point.now))
        blind = sight.blind_still if listening else "off"
        due = None if blind else due_at(gap, sight)
    elif not settings.threshold:
        sight = evidence.sight(settings.id, point.schedule, (point.now, point.now))
        blind = sight.blind_still if listening else "off"
    mute = point.state.mute_at(point.now)
    if settings.threshold:
        # A check call is overdue at once, whether or not we can see, and so never reads "cannot tell".
        is_unanswered = settings.kind.is_a_check_call and gap is not None and gap.is_lapse(point.now)
        is_overdue = alert_id is not None or is_unanswered
        state = state_of(gap, due, alerted=is_overdue, muted=mute is not None, now=point.now)
    else:
        state = state_with_no_threshold(is_blind=blind is not None, muted=mute is not None)
    next_duty_at = FOREVER if gap or not settings.threshold else point.schedule.next_change(point.now)
    return CheckpointView(
        id=settings.id,
        name=settings.label,
        rule=settings.rule,
        device=settings.device,
        state=state,
        threshold_seconds=settings.threshold // SECOND if settings.threshold else None,
        last_seen_at=point.state.last_seen,
        due_at=due,
        quiet_since=gap.start if gap else None,
        next_duty_at=None if next_duty_at == FOREVER else next_duty_at,
        blind=blind,
        alert=alert_id,
        failed=point.state.failure is not None,
        mute=mute,
        break_seconds=settings.break_ // SECOND if settings.break_ else None,
        break_allowed=not isinstance(break_end(settings, point.schedule, point.state, point.now), Refusal),
        present=due is not None and (point.state.present_until or 0) > point.now,
        area=settings.area,
        last_seen_by=point.state.last_visit.by,
        last_received_at=_received_late_at(point.state),
    )


def _received_late_at(state: CheckpointState) -> int | None:
    waited = state.last_visit.waited
    return state.last_seen + waited if state.last_seen and waited > SENT_LATE_AFTER else None


def mutes_asked_for(snapshot: Snapshot, ask: AskMutes) -> dict[str, Mute]:
    states = snapshot.ledger[CheckpointStates].some(ask.checkpoints)
    in_force = {name: states[name].mute_at(snapshot.now) for name in ask.checkpoints if name in states}
    if routes := [name for name in ask.checkpoints if route_in(name)]:
        everywhere = mutes_in_force(snapshot)
        in_force |= {name: everywhere.get(name) for name in routes}
    return {name: mute for name, mute in in_force.items() if mute}


def mutes_in_force(snapshot: Snapshot) -> dict[str, Mute]:
    """The mutes that have not ended, by checkpoint or `route_key`, even one set ahead of the time judged."""
    lasting = snapshot.ledger[MuteStore].during((snapshot.now, FOREVER))
    return {mute.checkpoint: mute for mute in sorted(lasting, key=lambda mute: mute.start)}


def judged_lapse(snapshot: Snapshot, stored: StoredLapse) -> Lapse:
    """A stored lapse as people are shown it."""
    return snapshot.completed(lapse_as_it_stands(snapshot.ledger, stored, snapshot.now))


def lapse_as_it_stands(ledger: Ledger, stored: StoredLapse, now: int) -> Lapse:
    """A stored lapse with its verdict. One that runs, or awaits a sign, is judged afresh."""
    lapse = stored.lapse
    if stored.settled or lapse.checkpoint not in ledger[Schedules].all:
        return lapse
    gap = gap_of(lapse)
    return make_lapse(
        lapse.checkpoint,
        gap,
        sight_of(ledger, lapse.checkpoint, gap.span(now)),
        before=lapse.visit_before,
        after=lapse.visit_after,
        excuses=lapse.excuses,
    )


def _turns_due_soon_at(point: CheckpointView) -> int | None:
    if point.state == "ok" and point.due_at and point.threshold_seconds:
        return due_soon_from(point.due_at, point.threshold_seconds * SECOND)
    return None


CHECKPOINT_STATE = StateTopic(
    thing="checkpoints",
    names=lambda snapshot: snapshot.site.checkpoint,
    views=checkpoint_views,
    changes_at=_turns_due_soon_at,
)


def page_of_lapses(snapshot: Snapshot, ask: AskLapses) -> Page[Lapse]:
    after = None
    if ask.cursor:
        due_at, _, checkpoint = ask.cursor.partition(".")
        after = (cursor_number(due_at), checkpoint)
    period = (ask.start or 0, ask.end or FOREVER)
    found = snapshot.ledger[LapseStore].falling_due(
        period, checkpoint=ask.checkpoint, after=after, limit=ask.limit + 1
    )
    return page_of(
        found,
        ask,
        partial(judged_lapse, snapshot),
        cursor=lambda each: f"{each.lapse.due_at}.{each.lapse.checkpoint}",
    )
