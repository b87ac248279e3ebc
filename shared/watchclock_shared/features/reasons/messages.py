"""Giving a reason for a lapse or a round, and releasing it to the client."""

from dataclasses import dataclass

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import GuardReason
from watchclock_shared.messages.question import Command
from watchclock_shared.messages.wire import Instant
from watchclock_shared.vocabulary import Role


@dataclass
class GiveLapseReason(Command):
    lapse: str
    reason: str


@dataclass
class GiveRoundReason(Command):
    round: str
    reason: str


@dataclass
class ReleaseReason(Command):
    number: int


@dataclass
class WithholdReason(Command):
    """Keeps it from the client, whether or not it had been released."""

    number: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ReasonFor:
    """A reason, with the round or the checkpoint's lapse that it explains."""

    name: str  # of the route or the checkpoint
    round: str | None
    checkpoint: str | None
    at: Instant  # when the round opened, or the lapse fell due
    reason: GuardReason


def note_is_a_reason(alert: Alert, role: Role) -> bool:
    """Whether a note that someone in this role adds to the alert is kept as his reason."""
    return role == "guard" and alert.rule in ("patrol", "post", "round") and alert.reason != "withdrawn"
