"""What the wall screen shows."""

from collections import Counter

from watchclock_shared.features.checkpoints.messages import AskMutes, CheckpointView
from watchclock_shared.features.rounds.messages import mute_key
from watchclock_shared.features.wall.messages import AskBoard, Board, RouteCards, Strip
from watchclock_shared.time.durations import FOREVER, HOUR, MINUTE
from watchclock_shared.time.spans import Span, clip, merge
from watchclock_shared.vocabulary import State
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.engine.unwatched import spans_of
from watchclock_timer.features.checkpoints.queries import checkpoint_views, judged_lapse, mutes_asked_for
from watchclock_timer.features.checkpoints.rules.sight import Evidence
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.watchers.queries import watcher_views

from .large_sites import narrowed, overview
from .route_cards import route_cards
from .rules import route_to_follow

LOOK_BACK = 12 * HOUR
CHECKPOINTS_SHOWN = 240
ROWS_THAT_FIT = 14  # a site with more checkpoints gets an overview
ROWS_ABOVE_OVERVIEW = 4
ALERTS_SHOWN = 30
JUST_HANDLED = HOUR
HANDLED_SHOWN = 8
_ONE_MARK = 2 * MINUTE  # visits closer than this are one mark on a strip
_MOST_PRESSING_FIRST: list[State] = ["overdue", "cannot_tell", "due_soon", "ok", "muted", "off_duty"]


def board(snapshot: Snapshot, ask: AskBoard) -> Board:
    alerts = snapshot.ledger.alerts
    since = snapshot.now - LOOK_BACK
    asked = narrowed(snapshot.site, ask)
    routes = route_cards(snapshot, asked.routes)
    wanted = sorted(checkpoint_views(snapshot, asked.with_threshold), key=_walking_order)
    found_on_routes = checkpoint_views(snapshot, asked.only_on_routes[:CHECKPOINTS_SHOWN])
    points = [point for point in wanted if not point.kind.is_pinged]
    checkpoint_count = len(points) + len(asked.only_on_routes)
    points += found_on_routes
    jobs = [point for point in wanted if point.kind.is_pinged]
    needs_overview = len(points) > ROWS_THAT_FIT and not (ask.area or ask.find or ask.route)
    rows = points[: ROWS_ABOVE_OVERVIEW if needs_overview else CHECKPOINTS_SHOWN]

    waiting, waiting_count = alerts.most_urgent("waiting", since, ALERTS_SHOWN)
    unseen, unseen_count = alerts.most_urgent("cleared_unseen", since, ALERTS_SHOWN)
    handled = alerts.responded_to_since(snapshot.now - JUST_HANDLED, HANDLED_SHOWN)
    handled_but_standing = {alert.id for alert in handled if alert.status != "resolved"}
    acked, acked_count = alerts.most_urgent("acknowledged", since, ALERTS_SHOWN)
    acked = [alert for alert in acked if alert.id not in handled_but_standing]
    acked_count -= len(handled_but_standing)
    alerted = [key for each in (*waiting, *handled, *acked) if (key := mute_key(each))]
    return Board(
        now=snapshot.now,
        since=since,
        watchers=watcher_views(snapshot, snapshot.site.watcher),
        routes=routes,
        checkpoints=rows,
        checkpoint_count=checkpoint_count,
        jobs=jobs[:CHECKPOINTS_SHOWN],
        job_count=len(jobs),
        overview=overview(snapshot.site, points, len(rows)) if needs_overview else None,
        strips=_strips(
            snapshot, [point.id for point in rows if point.threshold_seconds], (since, snapshot.now)
        ),
        states=Counter(point.state for point in wanted),
        walk_next=_walk_next(snapshot, routes, wanted),
        mutes=mutes_asked_for(snapshot, AskMutes(alerted)),
        handled=handled,
        waiting=waiting,
        waiting_count=waiting_count,
        acked=acked,
        acked_count=acked_count,
        unseen=unseen,
        unseen_count=unseen_count,
        newest_waiting=alerts.newest_waiting(),
    )


def _walk_next(
    snapshot: Snapshot, routes: RouteCards, in_order: list[CheckpointView]
) -> CheckpointView | None:
    by_threshold = next(filter(_can_be_walked_to, in_order), None)
    card = route_to_follow(routes.cards, by_threshold)
    if card and card.next:
        return next(iter(checkpoint_views(snapshot, [card.next.checkpoint])), by_threshold)
    return by_threshold


def _can_be_walked_to(point: CheckpointView) -> bool:
    return point.kind.is_walked_to and point.state in ("overdue", "due_soon", "ok")


def _walking_order(point: CheckpointView) -> tuple[bool, int, bool, int, str]:
    # However large the site, someone who may be in danger has one of the first rows.
    awaits_word = point.kind.is_a_check_call and point.state in ("overdue", "due_soon")
    # Nobody needs to walk to a post that is in order, however short its threshold.
    needs_no_walk = point.state == "ok" and (point.kind.is_manned or point.kind.is_a_check_call)
    next_time = point.due_at or point.next_duty_at or point.quiet_since or 0
    return (not awaits_word, _MOST_PRESSING_FIRST.index(point.state), needs_no_walk, next_time, point.name)


def _strips(snapshot: Snapshot, names: list[str], span: Span) -> dict[str, Strip]:
    ledger = snapshot.ledger
    since, _ = span
    evidence = Evidence(ledger.stretches.during(span), ledger[MuteStore].during(span))
    visits = ledger[VisitStore].latest_in_each_step(names, since, _ONE_MARK)
    strips = {}
    for name in names:
        schedule = snapshot.ledger[Schedules][name]
        sight = evidence.sight(name, schedule, span)
        strips[name] = Strip(
            duty=schedule.on_duty(*span),
            visits=visits[name],
            stays=ledger[VisitStore].present_during(name, span) if schedule.latest.kind.is_manned else [],
            lapses=[],
            blind=merge(spans_of(sight.blind)),
            mutes=spans_of(sight.mutes),
        )
    for stored in ledger[LapseStore].ending_after(since, of=names):
        lapse = judged_lapse(snapshot, stored)
        for start, end in clip([(lapse.due_at, lapse.end or FOREVER)], *span):
            strips[lapse.checkpoint].lapses.append((start, end, lapse.verdict))
    return strips
