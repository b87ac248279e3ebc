"""Questions that change nothing, with their answers. The timer answers them unless one says otherwise."""

from dataclasses import dataclass, field
from typing import Literal

from ..time.spans import Span
from ..traits import Rule
from ..vocabulary import State, Status, Verdict
from .doings import Action
from .evidence import Lapse, Mute
from .question import Paging, Question
from .report import Report
from .rounds import Round
from .route_cards import RouteCards
from .views import Alert, AlertEvent, CheckpointView, DeviceView, EventView, Page, WatcherView

LONGEST_PAGE = 1000


@dataclass
class AskCheckpoints(Question[Page[CheckpointView]], Paging):
    pass


@dataclass
class AskDevices(Question[Page[DeviceView]], Paging):
    pass


@dataclass
class AskWatchers(Question[Page[WatcherView]], Paging):
    pass


@dataclass
class AskEvents(Question[Page[EventView]], Paging):
    device: str | None = None
    kind: str | None = None
    before: int | None = None


@dataclass
class AskAlerts(Question[Page[Alert]], Paging):
    status: list[Status] = field(default_factory=list)
    rule: Rule | None = None
    subject: str | None = None
    text: str | None = None
    before: int | None = None


@dataclass
class AskLapses(Question[Page[Lapse]], Paging):
    start: int | None = None
    end: int | None = None
    checkpoint: str | None = None


@dataclass
class AskReport(Question[Report]):
    """With `whole_grids` no round is left out of the grids, and too many are refused.

    `whole_list` does the same for one of the lists of what people did. `guard` is an id or a name.
    """

    start: int
    end: int
    route: str | None = None
    whole_grids: bool = False
    guard: str | None = None
    whole_list: Literal["visits", "actions"] | None = None


@dataclass
class AskFeed(Question[Page[AlertEvent]]):
    """Refused with 410 if the feed cannot go on from there. `event_id` proves that it is the same feed."""

    after: int | None
    limit: int
    event_id: str | None = None


@dataclass
class Standing:
    alerts: list[Alert]
    head: int
    event_id: str | None


@dataclass
class AskStanding(Question[Standing]):
    pass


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
class Strip:
    """A checkpoint's recent past."""

    duty: list[Span]
    visits: list[int]
    stays: list[Span]
    lapses: list[tuple[int, int, Verdict]]
    blind: list[Span]
    mutes: list[Span]


@dataclass(slots=True)
class Mark:
    """A checkpoint in the overview of a large site."""

    id: str
    name: str
    state: State


@dataclass
class Area:
    """The checkpoints that share an `area`, or that have none. `states` counts even those with no mark."""

    name: str | None
    states: dict[str, int]
    marks: list[Mark]


@dataclass
class Overview:
    """A site with too many checkpoints to give each a row."""

    areas: list[Area]
    areas_left_out: int
    posts_and_mutes: list[CheckpointView]  # these need a row all the same, for a button or an author


@dataclass
class Board:
    """All that the wall screen shows. The lists hold the most urgent; the counts are of everything."""

    now: int
    since: int
    watchers: list[WatcherView]
    routes: RouteCards
    checkpoints: list[CheckpointView]
    checkpoint_count: int  # of those that were asked for, without the jobs
    jobs: list[CheckpointView]
    job_count: int
    overview: Overview | None
    strips: dict[str, Strip]
    states: dict[str, int]
    walk_next: CheckpointView | None
    mutes: dict[str, Mute]  # those in force on the checkpoints and routes that the alerts below are about
    handled: list[Alert]  # those that someone has just responded to, which `acked` leaves out
    waiting: list[Alert]
    waiting_count: int
    acked: list[Alert]
    acked_count: int
    unseen: list[Alert]
    unseen_count: int
    newest_waiting: str | None


@dataclass
class AskBoard(Question[Board]):
    """Each field narrows the routes and checkpoints, and none narrows the alerts."""

    area: str | None = None
    find: str | None = None  # words of a name or an area
    route: str | None = None


@dataclass
class Critical:
    """The critical alerts that nobody has acknowledged."""

    newest: list[Alert]
    count: int


@dataclass
class AskCritical(Question[Critical]):
    pass


@dataclass
class AskMutes(Question[dict[str, Mute]]):
    """Those in force, by checkpoint. A route's is asked for, and given, by its `route_key`."""

    checkpoints: list[str]


@dataclass
class Source:
    """Somewhere that a device has sent events from."""

    device: str
    source: str
    kind: str
    count: int
    last_at: int
    usual_interval: int | None
    kinds: dict[str, int] = field(default_factory=dict)  # when it first sent each


@dataclass
class AskSources(Question[list[Source]]):
    pass
