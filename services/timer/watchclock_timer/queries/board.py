"""What the wall screen shows."""

import re
from collections import Counter

from watchclock_shared.messages.queries import AskBoard, AskCritical, AskMutes, Board, Critical, Strip
from watchclock_shared.messages.views import CheckpointView
from watchclock_shared.site.model import Checkpoint
from watchclock_shared.time.durations import FOREVER, HOUR, MINUTE
from watchclock_shared.time.spans import Span, clip, merge
from watchclock_shared.traits import TRAITS
from watchclock_shared.vocabulary import State, fold

from ..rules.sight import Evidence, spans_of
from . import current
from .overview import overview
from .snapshot import Snapshot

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
    names = [point.id for point in snapshot.site.checkpoints if _is_wanted(point, ask)]
    wanted = sorted(current.checkpoints(snapshot, names), key=_walking_order)
    points = [point for point in wanted if point.rule != "job"]
    jobs = [point for point in wanted if point.rule == "job"]
    needs_overview = len(points) > ROWS_THAT_FIT and not (ask.area or ask.find)
    rows = points[: ROWS_ABOVE_OVERVIEW if needs_overview else CHECKPOINTS_SHOWN]

    waiting, waiting_count = alerts.most_urgent("waiting", since, ALERTS_SHOWN)
    unseen, unseen_count = alerts.most_urgent("cleared_unseen", since, ALERTS_SHOWN)
    handled = alerts.responded_to_since(snapshot.now - JUST_HANDLED, HANDLED_SHOWN)
    handled_but_standing = {alert.id for alert in handled if alert.status != "resolved"}
    acked, acked_count = alerts.most_urgent("acknowledged", since, ALERTS_SHOWN)
    acked = [alert for alert in acked if alert.id not in handled_but_standing]
    acked_count -= len(handled_but_standing)
    alerted = [each.subject for each in (*waiting, *handled, *acked) if TRAITS[each.rule].about_checkpoint]
    return Board(
        now=snapshot.now,
        since=since,
        watchers=current.watchers(snapshot, snapshot.site.watcher),
        checkpoints=rows,
        checkpoint_count=len(points),
        jobs=jobs[:CHECKPOINTS_SHOWN],
        job_count=len(jobs),
        overview=overview(snapshot.site, points, len(rows)) if needs_overview else None,
        strips=_strips(snapshot, [point.id for point in rows], (since, snapshot.now)),
        states=Counter(point.state for point in wanted),
        walk_next=next(filter(_can_be_walked_to, wanted), None),
        mutes=current.mutes(snapshot, AskMutes(alerted)),
        handled=handled,
        waiting=waiting,
        waiting_count=waiting_count,
        acked=acked,
        acked_count=acked_count,
        unseen=unseen,
        unseen_count=unseen_count,
        newest_waiting=alerts.newest_waiting(),
    )


def critical(snapshot: Snapshot, _ask: AskCritical) -> Critical:
    return Critical(*snapshot.ledger.alerts.most_urgent("critical", snapshot.now, limit=1))


def _is_wanted(point: Checkpoint, ask: AskBoard) -> bool:
    if ask.area and point.area != ask.area:
        return False
    if not ask.find:
        return True
    text = fold(f"{point.area or ''} {point.label}")
    numbers = re.findall(r"\d+", text)
    # A number must match whole, or "door 1" would find door 10.
    return all(word in (numbers if word.isdigit() else text) for word in fold(ask.find).split())


def _can_be_walked_to(point: CheckpointView) -> bool:
    return point.rule == "patrol" and point.state in ("overdue", "due_soon", "ok")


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
