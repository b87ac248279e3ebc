"""What ingest tells the timer. `at` is always when ingest heard it, by the computer's clock.

Records rest in the spool as JSON, so a field that is added later needs a default.
"""

from dataclasses import dataclass
from typing import Literal

from ..time.durations import SECOND

DowntimeCause = Literal["off", "asleep", "cannot_store", "records_lost"]
STEP_BACK = 2 * SECOND
STEP_FORWARD = 10 * SECOND
"""A change of the clock that is no larger than these is not worth a `ClockStep`."""

PULSE_EVERY = SECOND


class Record:
    """The base of one thing that ingest heard or noticed. Each subclass has a `type` that no other has."""

    __slots__ = ("at",)

    type: str
    at: int
    age = 0
    """How long after it happened Watchclock first had it."""

    @property
    def waited(self) -> int:
        """How long Watchclock had had it before ingest did."""
        return 0


@dataclass(slots=True)
class Event:
    source: str
    kind: str
    active: bool = True
    time: int | None = None
    id: str | None = None
    picture: str | None = None
    paired: bool | None = None
    """True if such events come in order, and each active one gets its inactive one. False for a snapshot,
    which never does. None if the format cannot say, so that the timer must learn it from the source."""
    by: str | None = None  # the person whom the device names
    badge: str | None = None  # the number of his badge


@dataclass(slots=True)
class Downtime(Record):
    """Ingest was not listening from `since` until `at`. A new spool does not know since when."""

    since: int | None
    cause: DowntimeCause
    at: int = 0
    type: Literal["downtime"] = "downtime"


@dataclass(slots=True)
class ClockStep(Record):
    """The computer's clock was set. At the moment when it said `at`, it would otherwise have said `was`."""

    was: int
    at: int = 0
    type: Literal["clock_step"] = "clock_step"


@dataclass(frozen=True, slots=True)
class Position:
    """A record's number, and the start of ingest in which it was written."""

    epoch: str
    number: int


@dataclass(slots=True)
class Batch:
    """The records of one epoch that follow `after`. With none, it is a bare pulse.

    `until` says that ingest was listening and heard nothing more before that time. It is absent
    while there is a backlog, so that a backlog cannot look like silence.
    """

    after: Position
    epoch: str
    records: list[str]  # each is JSON of its own, so that one bad record cannot spoil the rest
    until: int | None
    storing: bool = True

    @property
    def end(self) -> Position:
        return Position(self.epoch, self.after.number + len(self.records)) if self.records else self.after


@dataclass(slots=True)
class Confirmation:
    """The ledger has committed everything up to here. It also tells ingest the ledger's time."""

    position: Position
    now: int = 0
    lead: int = 0
    pulse_in: int | None = None
    """Something falls due this soon after the batch's pulse, and should not wait for the usual next one."""
