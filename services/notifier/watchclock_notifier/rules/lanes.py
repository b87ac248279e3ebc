"""Which of a target's two queues a push waits in."""

from dataclasses import dataclass

from watchclock_shared.messages.alerts import Alert

from .model import NEEDS_ATTENTION, PushKind


@dataclass(frozen=True, slots=True)
class Lane:
    """A queue of pushes to one target, with a pace of its own.

    Critical alerts have a lane to themselves, so that a flood of warnings cannot hold up a fall.
    """

    target: str
    critical: bool

    @property
    def name(self) -> str:
        """Its pace is stored under this name, so the spelling is part of deliveries.db's format."""
        return f"{self.target} {'critical' if self.critical else 'other'}"

    @staticmethod
    def named(name: str) -> "Lane":
        target, _, sort = name.partition(" ")
        return Lane(target, critical=sort == "critical")


def lanes_of(target: str) -> list[Lane]:
    return [Lane(target, critical=True), Lane(target, critical=False)]


def lane_for(target: str, kind: PushKind, alert: Alert) -> Lane:
    """An all-clear or a withdrawal is never urgent, however grave its alert was."""
    return Lane(target, critical=alert.severity == "critical" and kind in NEEDS_ATTENTION)
