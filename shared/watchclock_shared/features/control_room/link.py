"""The public format in which a site reports to a control room, and is answered.

Either end may be a release ahead. So each ignores fields that it does not know, and a rule, a severity or a
reason may be any text. Text that is too long is cut, since refusing it would lose the alerts beside it.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field

from watchclock_shared.messages.wire import Instant
from watchclock_shared.time.durations import HOUR, SECOND
from watchclock_shared.time.periods import day_at, shift_at
from watchclock_shared.time.spans import Span

EVERY = 3 * SECOND
LARGEST_REPORT = 256 * 1024
LARGEST_FACTS = 4096
LARGEST_PICTURE = 8 * 2**20
MOST_ALERTS = 100
MOST_STANDING = 1000
MOST_SEALS = 200
MOST_COMMANDS = 20
MOST_ON_DUTY = 50
MOST_ROUTES = 50
MOST_ROUNDS = 48
_YEAR_3000 = 32_503_680_000_000

Time = Annotated[Instant, Field(ge=0, lt=_YEAR_3000)]
Count = Annotated[int, Field(ge=0, lt=2**40)]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9:._-]{1,200}$")]
Name = Annotated[str, AfterValidator(lambda text: " ".join(text.split())[:300])]
Prose = Annotated[str, AfterValidator(lambda text: text[:2000])]


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportedResponse:
    """An acknowledgement or a note that was made at the site."""

    kind: Name
    at: Time
    author: Name
    note: Prose | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportedAlert:
    """One of the site's alerts as it now is. `picture` is the name under which that has been uploaded."""

    id: Id
    rule: Name
    subject: Name
    title: Name
    detail: Prose
    severity: Name
    opened_at: Time
    since: Time
    facts: dict[str, Any] | None = None
    resolved_at: Time | None = None
    reason: Name | None = None
    count: Count = 1
    rises: Count = 0
    seeded: bool = False
    unconfirmed: bool = False
    escalates: bool = True
    muted_until: Time | None = None
    acked_by: Name | None = None
    responses: Annotated[list[ReportedResponse], Field(max_length=20)] = field(default_factory=list)
    picture: Id | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportedRoute:
    """A route's state, as in `GET /routes`. The last three are of the round that is being walked."""

    name: Name
    state: Name
    next_opens_at: Time | None = None
    due_at: Time | None = None
    visited: Count = 0
    total: Count = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportedRound:
    route: Name
    opens_at: Time
    verdict: Name | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Night:
    """The figures so far from noon to noon around the site's latest midnight, and its latest drill."""

    start: Time
    end: Time
    rounds: Count = 0
    rounds_done: Count = 0
    rounds_missed: Count = 0
    lapses_missed: Count = 0
    cannot_tell: Count = 0
    asked_seconds: Count = 0
    staffed_seconds: Count = 0
    open_incidents: Count = 0
    drill: Name | None = None


def night_at(now: int, zone: ZoneInfo) -> Span:
    """From noon to noon around the latest midnight, so that no time lies between two nights."""
    midnight, _ = day_at(now, zone)
    return shift_at(midnight, [12 * HOUR], zone)


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteState:
    """How a site stands. `role` is the most that the control room's operators may do there."""

    name: Name
    timezone: Name
    version: Name
    role: Name = "supervisor"
    url: Name | None = None
    on_duty: Annotated[list[Name], Field(max_length=MOST_ON_DUTY)] = field(default_factory=list)
    routes: Annotated[list[ReportedRoute], Field(max_length=MOST_ROUTES)] = field(default_factory=list)
    rounds: Annotated[list[ReportedRound], Field(max_length=MOST_ROUNDS)] = field(default_factory=list)
    night: Night | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportedSeal:
    number: Count
    kind: Name
    until: Time
    fingerprint: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


@dataclass(frozen=True, slots=True, kw_only=True)
class Obeyed:
    command: Id
    refusal: Name | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class News:
    """What has changed since the control room's cursor, which is `after`. It is ignored if that is another.

    `cursor` is the site's own mark for this news, and later replies give it back. `run` is new at each start.
    `alerts` has those that have changed, standing or not. `standing` has the id of each that stands, and is
    null while there is more to send. `not_sent` are too slight to send. A null `state` or `seals` has not
    changed.
    """

    after: Id | None = None
    cursor: Id
    run: Id
    sent_at: Time
    alerts: Annotated[list[ReportedAlert], Field(max_length=MOST_ALERTS)] = field(default_factory=list)
    standing: Annotated[list[Id], Field(max_length=MOST_STANDING)] | None = None
    not_sent: Annotated[list[Id], Field(max_length=MOST_STANDING)] = field(default_factory=list)
    state: SiteState | None = None
    seals: Annotated[list[ReportedSeal], Field(max_length=MOST_SEALS)] | None = None
    obeyed: Annotated[list[Obeyed], Field(max_length=MOST_COMMANDS)] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteReport:
    """With no `news` it is only a sign of life. A null age means that the site is not judging."""

    judged_seconds_ago: Count | None
    news: News | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class OperatorCommand:
    """What an operator did: `kind` is `acknowledged` or `noted`. It comes until the site has `obeyed` it."""

    id: Id
    kind: Name
    alert: Id
    severity: Name  # as he saw it
    author: Name
    author_id: Name | None = None
    role: Name
    note: Prose | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class TunnelOffer:
    """The site has the address `url` while it keeps an SSH connection to `host`, whose key is `host_key`.

    Its password there is its token. It asks for one forwarded Unix socket, by any name.
    """

    url: Annotated[str, Field(pattern=r"^https://[a-z0-9.-]{1,253}$")]
    host: Name
    port: Annotated[int, Field(ge=1, le=65535)]
    host_key: Prose


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteReply:
    """`name` is the control room's, and `site_name` what it calls the site.

    `cursor` is that of the last news which it has stored. The next news may have `most_alerts`.
    """

    name: Name
    site_name: Name
    cursor: Id | None = None
    most_alerts: Count = MOST_ALERTS
    commands: list[OperatorCommand] = field(default_factory=list)
    tunnel: TunnelOffer | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class OperatorClaim:
    """A site's question about someone who says that he is an operator.

    It has the `ticket` that he brought, which works once, or else the `session` that an earlier answer named.
    """

    ticket: Id | None = None
    session: Id | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Operator:
    id: Id
    name: Name
    role: Name
    session: Id


@dataclass(frozen=True, slots=True, kw_only=True)
class OperatorAnswer:
    """`operator` is null if the ticket is no good, or if he is no longer signed in at the control room."""

    operator: Operator | None
