"""What the wall screen shows."""

from collections import Counter

from watchclock_shared.messages.queries import AskBoard, Board, Strip
from watchclock_shared.messages.views import CheckpointView
from watchclock_shared.time.durations import FOREVER, HOUR, MINUTE
from watchclock_shared.time.spans import Span, clip, merge
from watchclock_shared.vocabulary import State

from ..rules.sight import Evidence, spans_of
from . import current
from .snapshot import Snapshot

LOOK_BACK = 12 * HOUR
CHECKPOINTS_SHOWN = 240
ALERTS_SHOWN = 30
_ONE_MARK = 2 * MINUTE  # visits closer than this are one mark on a strip
_MOST_PRESSING_FIRST: list[State] = ["overdue", "cannot_tell", "due_soon", "ok", "muted", "off_duty"]


def board(snapshot: Snapshot, _ask: AskBoard) -> Board:
    alerts = snapshot.ledger.alerts
    since = snapshot.now - LOOK_BACK
    points = sorted(current.checkpoints(snapshot, snapshot.site.checkpoint), key=_walking_order)
    shown = points[:CHECKPOINTS_SHOWN]
    waiting, waiting_count = alerts.most_urgent("waiting", since, ALERTS_SHOWN)
    acked, acked_count = alerts.most_urgent("acknowledged", since, ALERTS_SHOWN)
    unseen, unseen_count = alerts.most_urgent("cleared_unseen", since, ALERTS_SHOWN)
    return Board(
        now=snapshot.now,
        since=since,
        watchers=current.watchers(snapshot, snapshot.site.watcher),
        checkpoints=shown,
        strips=_strips(snapshot, [point.id for point in shown], (since, snapshot.now)),
        states=Counter(point.state for point in points),
        waiting=waiting,
        waiting_count=waiting_count,
        acked=acked,
        acked_count=acked_count,
        unseen=unseen,
        unseen_count=unseen_count,
        newest_waiting=alerts.newest_waiting(),
    )


def _walking_order(point: CheckpointView) -> tuple[int, bool, int, str]:
    # Nobody needs to walk to a post that is in order, however short its threshold.
    needs_no_walk = point.state == "ok" and point.rule == "post"
    next_time = point.due_at or point.next_duty_at or point.quiet_since or 0
    return (_MOST_PRESSING_FIRST.index(point.state), needs_no_walk, next_time, point.name)


def _strips(snapshot: Snapshot, names: list[str], span: Span) -> dict[str, Strip]:
    ledger = snapshot.ledger
    since, _ = span
    evidence = Evidence(ledger.stretches.during(span), ledger.mutes.during(span))
    visits = ledger.visits.latest_in_each_step(names, since, _ONE_MARK)
    strips = {}
    for name in names:
        schedule = snapshot.schedules[name]
        sight = evidence.sight(name, schedule, span)
        strips[name] = Strip(
            duty=schedule.on_duty(*span),
            visits=visits[name],
            stays=ledger.visits.present_during(name, span) if schedule.latest.rule == "post" else [],
            lapses=[],
            blind=merge(spans_of(sight.blind)),
            mutes=spans_of(sight.mutes),
        )
    for stored in ledger.lapses.ending_after(since, of=names):
        lapse = snapshot.lapse(stored)
        for start, end in clip([(lapse.due_at, lapse.end or FOREVER)], *span):
            strips[lapse.checkpoint].lapses.append((start, end, lapse.verdict))
    return strips
