"""Giving a reason for a lapse or a round, and keeping one from the client."""

from dataclasses import dataclass

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.question import Command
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
class WithholdReason(Command):
    number: int
    withhold: bool  # false puts it back in the client's report


def note_is_a_reason(alert: Alert, role: Role) -> bool:
    """Whether a note that someone in this role adds to the alert goes into the client's report."""
    return role == "guard" and alert.rule in ("patrol", "post", "round") and alert.reason != "withdrawn"
