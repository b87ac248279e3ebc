"""History's questions for the timer, and their answers."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from watchclock_shared.features import AnyTally, Rule
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.book.messages import Entry
from watchclock_shared.features.checkpoints.kinds import CheckpointRule
from watchclock_shared.features.checkpoints.messages import CheckpointView, VisitView
from watchclock_shared.features.rounds.messages import Flag, Round, RoundVerdict
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import From, Lapse, Mute, To
from watchclock_shared.messages.question import Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import BlindCause, Status

Sort = Literal["outage", "mute", "round", "visit", "lapse", "alert", "entry", "action", "refusal"]
SORTS: tuple[Sort, ...] = get_args(Sort)
"""Of things that happened at one instant, an earlier sort is taken to have come first."""


@dataclass(slots=True)
class Outage:
    """Blind time. With no device it blinded the whole site, or for `web_down` all that phones visit."""

    start: From
    end: To
    cause: BlindCause
    device: str | None
    source: str | None


@dataclass(slots=True)
class EventView:
    """One raw event. `time` is what the device claimed. A job's pings have the job's id as their device."""

    id: str | None
    device: str
    source: str
    kind: str
    active: bool
    time: Instant | None
    received_at: Instant
    picture: str | None


@dataclass
class AskEvents(Question[Page[EventView]], Paging):
    device: str | None = None
    kind: str | None = None
    before: int | None = None


@dataclass
class Story:
    alert: Alert
    actions: list[Action]
    lapse: Lapse | None
    round: Round | None = None


@dataclass
class AskStory(Question[Story]):
    alert: str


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


@dataclass(frozen=True, kw_only=True)
class RoundFilter:
    verdict: RoundVerdict | None = None
    flag: Flag | None = None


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
    refusal: EventView | None = None  # of a badge, at the checkpoint that was asked for
    photo: str | None = None  # the name of the photograph behind the visit or the action


@dataclass
class AskTimeline(Question[Page[Moment]], Paging):
    """History, newest first. What began earlier is included if it reaches into the period, as a lapse may."""

    filter: Filter
    sorts: tuple[Sort, ...] = SORTS
    alerts: AlertFilter = field(default_factory=AlertFilter)
    entries: EntryFilter = field(default_factory=EntryFilter)
    rounds: RoundFilter = field(default_factory=RoundFilter)


@dataclass
class AskRawEvents(Question[Page[EventView]], Paging):
    """Raw events, newest first by their arrival."""

    filter: Filter
    device: str | None = None
    kind: str | None = None


@dataclass(frozen=True, kw_only=True)
class CheckpointPast:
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
    checkpoint: CheckpointPast | None
    has_entries: bool = False  # whether anyone has written in the occurrence book
    open_incidents: int = 0
    tallies: list[AnyTally] = field(default_factory=list)


@dataclass
class AskChoices(Question[Choices]):
    checkpoint: str | None = None
    tallied: Span | None = None  # the period to count, if tallies are wanted
