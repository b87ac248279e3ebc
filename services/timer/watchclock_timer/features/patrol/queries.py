"""Gathers all that a guard's phone shows."""

from watchclock_shared.features.patrol.messages import AskPatrolNews, PatrolNews
from watchclock_shared.features.shifts.messages import AskStaff
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.messages.alerts import AskAlerts, current_words
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.alerts.queries import banners
from watchclock_timer.features.checkpoints.queries import checkpoint_views
from watchclock_timer.features.devices.queries import device_views
from watchclock_timer.features.shifts.queries import staff
from watchclock_timer.features.wall.queries import board

_POINTS_SHOWN = 8


def news(snapshot: Snapshot, ask: AskPatrolNews) -> PatrolNews:
    """The wall's routes and points, so that the two never disagree on where to walk next."""
    wall = board(snapshot, AskBoard())
    to_walk = [
        point
        for point in wall.checkpoints
        if point.kind.is_walked_to and point.threshold_seconds and point.state not in ("muted", "off_duty")
    ]
    check_calls = sorted(point.id for point in snapshot.site.check_calls)
    his_panics = AskAlerts(rule="panic", subject=ask.panic_by)
    panics = snapshot.ledger.alerts.newest_first(his_panics, below=None, limit=1) if ask.panic_by else []
    return PatrolNews(
        judged_at=wall.now,
        routes=wall.routes.cards,
        points=to_walk[:_POINTS_SHOWN],
        walk_next=wall.walk_next.id if wall.walk_next else None,
        welfare=checkpoint_views(snapshot, check_calls),
        latest_panic=next(iter(panics), None),
        staff=staff(snapshot, AskStaff()),
        silent=[each.name for each in device_views(snapshot, snapshot.site.device) if each.silent],
        banners=[current_words(alert, snapshot.site.zone, snapshot.now) for alert in banners(snapshot)],
    )
