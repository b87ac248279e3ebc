"""What the timer can tell a guard's phone: where to walk, when to check in, and who has seen his panic."""

from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.messages import AskCheckpoints, CheckpointView
from watchclock_shared.features.shifts.messages import AskStaff
from watchclock_shared.features.wall.messages import AskBoard, RouteCard
from watchclock_shared.messages.alerts import Alert, AskAlerts
from watchclock_shared.messages.status import FRESH
from watchclock_shared.time.durations import SECOND
from watchclock_web.context import ask, context

_PATIENCE_SECONDS = 2  # the phone sends nothing that has waited until it has its answer
_POINTS_SHOWN = 8


@dataclass(frozen=True, kw_only=True)
class PanicAlert:
    acked_by: str | None
    acked_at: int | None


@dataclass(frozen=True, kw_only=True)
class News:
    """`points` are those with a threshold, the most pressing first. `walk_next` is a checkpoint's id."""

    judged_at: int
    is_fresh: bool
    routes: list[RouteCard]
    points: list[CheckpointView]
    walk_next: str | None
    tagged: list[str]  # the ids, among the routes' stops and the points, of those that have a label
    welfare: list[CheckpointView]
    panic: PanicAlert | None
    signed_on: dict[str, int] | None  # since when, by author's id; None on a site where nobody signs on


def news_for_phone(panic_by: str | None, panic_age_seconds: int) -> News | None:
    """None if the timer does not answer. The phone then shows what it last heard, and says so."""
    pressed_at = context().now() - panic_age_seconds * SECOND
    try:
        board = ask(AskBoard(), seconds=_PATIENCE_SECONDS)
        welfare = _welfare()
        staff = ask(AskStaff(), seconds=_PATIENCE_SECONDS)
        alert = _latest_panic(panic_by) if panic_by else None
    except Refusal:
        return None
    to_walk = [
        point
        for point in board.checkpoints
        if point.kind.is_walked_to and point.threshold_seconds and point.state not in ("muted", "off_duty")
    ][:_POINTS_SHOWN]
    shown = {stop.checkpoint for card in board.routes.cards for stop in card.stops}
    shown |= {point.id for point in to_walk}
    return News(
        judged_at=board.now,
        is_fresh=context().web.judgement_age < FRESH,
        routes=board.routes.cards,
        points=to_walk,
        tagged=[point.id for point in context().site.tagged.values() if point.id in shown],
        walk_next=board.walk_next.id if board.walk_next else None,
        welfare=welfare,
        panic=alert_for_press(alert, pressed_at),
        signed_on={shift.by_id: shift.start for shift in staff.on_duty} if staff.in_use else None,
    )


def alert_for_press(latest: Alert | None, pressed_at: int) -> PanicAlert | None:
    """What was answered before he pressed is no answer to this press, whose own alert is still to come."""
    if latest is None:
        return None
    answered_at = latest.acked_at or latest.resolved_at
    if answered_at is not None and answered_at < pressed_at:
        return None
    return PanicAlert(acked_by=latest.acked_by, acked_at=latest.acked_at)


def _latest_panic(author_id: str) -> Alert | None:
    page = ask(AskAlerts(rule="panic", subject=author_id, limit=1), seconds=_PATIENCE_SECONDS)
    return next(iter(page.items), None)


def _welfare() -> list[CheckpointView]:
    """Each is asked for as a page of one, so that a large site's other checkpoints are not worked out."""
    checkpoint = context().site.checkpoint
    ids = sorted(checkpoint)
    views = []
    for before, name in zip([None, *ids], ids, strict=False):
        if checkpoint[name].kind.is_a_check_call:
            page = ask(AskCheckpoints(limit=1, cursor=before), seconds=_PATIENCE_SECONDS)
            views += [view for view in page.items if view.id == name]
    return views
