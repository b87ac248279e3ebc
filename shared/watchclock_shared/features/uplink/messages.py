"""What the notifier, which reports to control rooms, asks of the timer and tells it."""

from dataclasses import dataclass

from watchclock_shared.features.control_room.link import (
    Night,
    OperatorCommand,
    ReportedAlert,
    ReportedRound,
    ReportedRoute,
    ReportedSeal,
)
from watchclock_shared.messages.question import Command, Done, Question


@dataclass(frozen=True, slots=True)
class Place:
    """How far a control room has been told. `sequence` is null if that was by another computer's feed."""

    sequence: int | None
    at: int
    seal: int


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertsToReport:
    """Those that stand, the most urgent first, and then those that have ended or changed since a `Place`.

    It reaches to `sequence` in the feed, and time `at`. `is_all` unless the feed has more.
    """

    alerts: list[ReportedAlert]
    standing: list[str] | None  # null if there are too many to list
    not_sent: list[str]
    seals: list[ReportedSeal]
    sequence: int
    at: int
    is_all: bool


@dataclass
class AskAlertsToReport(Question[AlertsToReport]):
    """Starts from the earliest of `places`. With none it gives only what stands."""

    room: str
    places: list[Place]


@dataclass(frozen=True, slots=True)
class InHand:
    on_duty: list[str]
    routes: list[ReportedRoute]


@dataclass
class AskInHand(Question[InHand]):
    pass


@dataclass(frozen=True, slots=True)
class LastDay:
    rounds: list[ReportedRound]
    night: Night | None


@dataclass
class AskLastDay(Question[LastDay]):
    pass


@dataclass
class ObeyOperator(Command):
    """It is signed with the operator's name and his control room's, and the role that the link allows."""

    command: OperatorCommand


@dataclass
class NoteLink(Question[Done]):
    """Says that a control room has been out of reach for that long, or with no `error` that it is not."""

    room: str
    room_name: str
    error: str | None = None
    failing_for: int = 0
