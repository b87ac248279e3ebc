"""History as one timeline: its questions for the timer, and their answers."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from ..time.durations import FOREVER
from ..traits import Rule
from ..vocabulary import CheckpointRule, Status
from .book import Entry
from .doings import Action, VisitView
from .evidence import Lapse, Mute
from .question import Paging, Question
from .report import Outage
from .rounds import Round
from .views import Alert, CheckpointView, EventView, Page

Sort = Literal["outage", "mute", "round", "visit", "lapse", "alert", "entry", "action"]
SORTS: tuple[Sort, ...] = get_args(Sort)
"""Of things that happened at one instant, an earlier sort is taken to have come first."""


@dataclass
class AskVisits(Question[Page[VisitView]], Paging):
    checkpoint: str | None = None
    person: str | None = None
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True, kw_only=True)
class Filter:
    checkpoint: str | None = None  # its id, or any name that it has had
    route: str | None = None
    person: str | None = None  # his id, or any name that he has had
    start: int = 0
    end: int = FOREVER


@dataclass(frozen=True, kw_only=True)
class AlertFilter:
    status: tuple[Status, ...] = ()
    rule: Rule | None = None
    text: str | None = None


@dataclass(frozen=True, kw_only=True)
class EntryFilter:
    words: str | None = None  # each must be somewhere in it
    only_open: bool = False
    released: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    """One line of the timeline. It holds exactly one thing."""

    at: int
    visit: VisitView | None = None
    round: Round | None = None
    lapse: Lapse | None = None
    alert: Alert | None = None
    mute: Mute | None = None
    outage: Outage | None = None
    entry: Entry | None = None
    action: Action | None = None
    photo: str | None = None  # the name of the photograph behind the visit or the action


@dataclass
class AskTimeline(Question[Page[Moment]], Paging):
    """Newest first. What began earlier is included if it reaches into the period, as a lapse may."""

    filter: Filter
    sorts: tuple[Sort, ...] = SORTS
    alerts: AlertFilter = field(default_factory=AlertFilter)
    entries: EntryFilter = field(default_factory=EntryFilter)


@dataclass
class AskRawEvents(Question[Page[EventView]], Paging):
    """Newest first, by their arrival."""

    filter: Filter
    device: str | None = None
    kind: str | None = None


@dataclass(frozen=True, kw_only=True)
class Biography:
    """A checkpoint, which may have left the site file."""

    id: str
    name: str
    rule: CheckpointRule
    former_names: list[str]
    removed_at: int | None
    view: CheckpointView | None


@dataclass(kw_only=True)
class Choices:
    """What History can be filtered by, beyond what the site file lists."""

    now: int
    kept_since: int
    removed_checkpoints: dict[str, str]  # names, by id
    routes: dict[str, str]  # names, by id, removed ones too
    people: dict[str, str]  # present names, by id
    checkpoint: Biography | None
    has_entries: bool  # whether anyone has written in the occurrence book
    open_incidents: int


@dataclass
class AskChoices(Question[Choices]):
    checkpoint: str | None = None
