"""Questions about the sites that a control room watches."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.question import Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import Severity

from .link import Night, OperatorAnswer, OperatorClaim, OperatorCommand, ReportedRound, ReportedRoute

SiteStatus = Literal["ok", "alert", "silent", "off_duty"]


@dataclass(frozen=True, slots=True)
class WorstAlert:
    id: str
    title: str
    severity: Severity
    acknowledged: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteView:
    """A watched site. One that has never reported is `silent`, with a null `last_heard_at`.

    It is `off_duty` while it is unheard outside its duty. All from `on_duty` on is its own word, as of when
    it was last heard. `rounds` are those of its last day, oldest first.
    """

    id: str
    name: str
    state: SiteStatus
    last_heard_at: Instant | None
    has_stopped_judging: bool = False
    token_changed: bool = False  # and it has not been heard since
    alerts: int = 0
    worst_alert: WorstAlert | None = None
    on_duty: list[str] = field(default_factory=list)
    url: str | None = None
    is_tunnelled: bool = False  # its `url` is the one that this control room gives it
    timezone: str | None = None
    version: str | None = None
    routes: list[ReportedRoute] = field(default_factory=list)
    rounds: list[ReportedRound] = field(default_factory=list)


@dataclass
class AskSites(Question[Page[SiteView]], Paging):
    pass


@dataclass(frozen=True, slots=True)
class SiteMark:
    """As much of a site as a list of a thousand needs."""

    id: str
    name: str
    state: SiteStatus
    last_heard_at: int | None
    severity: Severity | None  # of its worst alert
    token_changed: bool
    is_told_as_silent: bool  # unlike one that still has time to join


@dataclass
class AskSiteMarks(Question[list[SiteMark]]):
    """Every site, in the site file's order."""


@dataclass(frozen=True, slots=True)
class SiteBoard:
    """The wall's sites, the most pressing first. Those with no row have a mark, as far as there is room."""

    now: int
    rows: list[SiteView]
    marks: list[SiteMark]
    states: dict[SiteStatus | Literal["yet_to_join"], int]


@dataclass
class AskSiteBoard(Question[SiteBoard]):
    find: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldSeal:
    number: int
    kind: str
    until: int
    fingerprint: str
    received_at: int
    is_disowned: bool  # the site's chain has since left it out


@dataclass(frozen=True, slots=True)
class SiteInFull:
    view: SiteView
    alerts: list[Alert]
    seals: list[HeldSeal]  # the latest first
    takes_commands: bool


@dataclass
class AskSite(Question[SiteInFull]):
    id: str
    fingerprint: str | None = None  # list only the seals that start so


@dataclass(frozen=True, slots=True, kw_only=True)
class MorningRow:
    """One site's last night. `night` is null if the site has said nothing of that night."""

    id: str
    name: str
    timezone: str
    period: Span
    night: Night | None
    unheard_seconds: int
    silent_since: int | None
    has_joined: bool


@dataclass(frozen=True, slots=True)
class Morning:
    """Worst first. `blind` is the control room's own time off in the last day and a half."""

    rows: list[MorningRow]
    blind: list[Span]


@dataclass
class AskMorning(Question[Morning]):
    pass


@dataclass(frozen=True, slots=True)
class Replies:
    """What ingest needs to answer sites with. Both are by site."""

    cursors: dict[str, str | None]
    commands: dict[str, list[OperatorCommand]]


@dataclass
class AskReplies(Question[Replies]):
    cursors_of: list[str]


@dataclass
class AskOperator(Question[OperatorAnswer]):
    """Ingest passes on a site's question to the web service."""

    site: str
    claim: OperatorClaim
