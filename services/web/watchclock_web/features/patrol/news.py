"""What the timer can tell a guard's phone: where to walk, when to check in, and who has seen his panic."""

from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.features.patrol.messages import AskPatrolNews
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.status import FRESH
from watchclock_shared.time.durations import SECOND
from watchclock_web.core.context import ask, context

_PATIENCE_SECONDS = 2  # the phone sends nothing that has waited until it has its answer


@dataclass(frozen=True, kw_only=True)
class PanicAlert:
    acked_by: str | None
    acked_at: int | None


def news_for_phone(panic_by: str | None, panic_age_seconds: int) -> dict[str, object] | None:
    """What the page shows. None if the timer does not answer, and then the phone shows what it last heard."""
    pressed_at = context().now() - panic_age_seconds * SECOND
    try:
        news = ask(AskPatrolNews(panic_by), seconds=_PATIENCE_SECONDS)
    except Refusal:
        return None
    shown = {stop.checkpoint for card in news.routes for stop in card.stops}
    shown |= {point.id for point in news.points}
    return {name: value for name, value in vars(news).items() if name != "latest_panic"} | {
        "is_fresh": context().web.judgement_age < FRESH,
        "tagged": [point.id for point in context().site.tagged.values() if point.id in shown],
        "panic": alert_for_press(news.latest_panic, pressed_at),
    }


def alert_for_press(latest: Alert | None, pressed_at: int) -> PanicAlert | None:
    """Who has seen this press. What was answered before he pressed is no answer to it."""
    if latest is None:
        return None
    answered_at = latest.acked_at or latest.resolved_at
    if answered_at is not None and answered_at < pressed_at:
        return None
    return PanicAlert(acked_by=latest.acked_by, acked_at=latest.acked_at)
