"""The one question that a guard's phone puts to the timer, every few seconds."""

from dataclasses import dataclass

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.features.shifts.messages import Staff
from watchclock_shared.features.wall.messages import RouteCard
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.facts import Words
from watchclock_shared.messages.question import Question


@dataclass(frozen=True, kw_only=True)
class PatrolNews:
    """`points` are those with a threshold, the most pressing first. `walk_next` is a checkpoint's id."""

    judged_at: int
    routes: list[RouteCard]
    points: list[CheckpointView]
    walk_next: str | None
    welfare: list[CheckpointView]
    latest_panic: Alert | None
    staff: Staff
    silent: list[str]  # the names of devices
    banners: list[Words]


@dataclass
class AskPatrolNews(Question[PatrolNews]):
    """Where to walk, when to check in, and who has seen the panic of the guard with that id."""

    panic_by: str | None = None
