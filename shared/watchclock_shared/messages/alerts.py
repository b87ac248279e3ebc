"""An alert, its words, and the numbered feed of changes, as the API and the public topics show them."""

from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Literal

from watchclock_shared.features import TRAITS, AnyFacts, Rule
from watchclock_shared.frozen import replace
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.labels import REASON_WORDS
from watchclock_shared.text.language import say, spoken
from watchclock_shared.text.times import say_time
from watchclock_shared.vocabulary import Reason, Severity, Status

from .evidence import Visit
from .facts import Words
from .question import Page, Paging, Question
from .wire import Instant

Change = Literal["open", "update", "ack", "resolve"]
EVENT_TYPE = "watchclock.alert."  # followed by the change
RESPONSES_KEPT = 20

ReceiptOutcome = Literal["told", "reminded", "told_clear", "told_withdrawn", "failed", "gave_up"]


@dataclass(frozen=True, slots=True)
class AlertResponse:
    """One person's acknowledgement of an alert, or note on it. An acknowledgement may carry a note.

    In a control room, `relay` is set while the alert's site has not recorded it.
    """

    kind: Literal["acknowledged", "noted"]
    at: Instant
    author: str
    author_id: str | None = None
    note: str | None = None
    relay: Literal["waiting", "refused"] | None = None


@dataclass(frozen=True)
class Alert:
    """One episode of one problem. `rule` and `subject` are its key; a key has one standing alert at most.

    `title` and `detail` are made from `facts`, which is null for an alert from release 0.1. They are
    worded as of when you are told, or of when it ended.
    `acked_by` is who acknowledged first, and `note` is the latest note, whoever wrote it. `responses` has
    the latest 20 acknowledgements and notes, oldest first, each with its own author.
    """

    id: str
    rule: Rule
    subject: str
    title: str
    detail: str
    severity: Severity
    status: Status
    opened_at: Instant
    since: Instant
    escalate_from: Instant
    reason: Reason | None = None
    resolved_at: Instant | None = None
    seeded: bool = False
    unconfirmed: bool = False
    picture: str | None = None
    count: int = 1
    merges_until: Instant | None = None
    acked_at: Instant | None = None
    acked_by: str | None = None
    note: str | None = None
    told: list[str] = field(default_factory=list)
    told_withdrawn: list[str] = field(default_factory=list)
    escalates: bool = True
    muted_until: Instant | None = None
    remind_seconds: int | None = None
    remind_from: Instant | None = None
    acked_by_id: str | None = None
    raised_at: Instant | None = None  # when its severity last rose, which makes it news again
    rises: int = 0  # how often it has
    flapping: bool = False  # its fault keeps coming back
    well_since: Instant | None = None  # for one that is flapping: when the fault last went away
    unwell_since: Instant | None = None  # and when it last came back
    withdrawn_at: Instant | None = None  # when we learnt that it was wrong, which may be long after it ended
    withdrawn_by: Visit | None = None  # the check-in that showed it, if one did
    facts: AnyFacts | None = None
    responses: tuple[AlertResponse, ...] = ()


@dataclass(slots=True)
class AlertEvent:
    """A change to an alert, as a structured CloudEvent. `id` is the same on redelivery."""

    id: str
    source: str
    type: str
    subject: str
    time: Instant
    sequence: str
    data: Alert
    specversion: Literal["1.0"] = "1.0"
    datacontenttype: Literal["application/json"] = "application/json"


@dataclass
class AskFeed(Question[Page[AlertEvent]]):
    """The feed after a number, or 410 if it cannot go on from there. `event_id` proves it the same feed."""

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
    """With `after`, it also gives those that have opened since that number in the feed, and ended."""

    after: int | None = None


def origin_of(alert: Alert) -> tuple[Rule, str]:
    """The rule and the subject that say how grave an alert is. For a copy, they are the original's."""
    original = alert.facts.stands_for() if alert.facts else None
    return original if original and original[0] in TRAITS else (alert.rule, alert.subject)


def current_words(alert: Alert, zone: tzinfo, now: int) -> Words:
    """An alert's words as they would be said at `now`, or as it ended if it has."""
    if alert.facts is None:
        return Words(alert.title, alert.detail)
    now = alert.facts.stated_at(alert.resolved_at) if alert.resolved_at else max(now, alert.opened_at)
    words = alert.facts.with_names_isolated().words(zone, now)
    if not alert.flapping:
        return words
    title = say("{title} (keeps coming back)", title=words.title)
    if alert.resolved_at:
        return Words(title, f"{words.detail} {say('It came three times in ten minutes.')}", words.mentions)
    again = say("It came three times in ten minutes, so this alert stands until all has been well for ten.")
    if alert.well_since:
        well = say("All has been well since {time}.", time=say_time(alert.well_since, zone, now))
        return Words(title, f"{well} {again}")
    return Words(title, f"{words.detail} {again}", words.mentions)


def worded(alert: Alert, zone: tzinfo, now: int) -> Alert:
    """The alert with its title and detail brought up to `now`."""
    words = current_words(alert, zone, now)
    if (words.title, words.detail) == (alert.title, alert.detail):
        return alert
    return replace(alert, title=words.title, detail=words.detail)


def for_reader(alert: Alert, zone: tzinfo, now: int) -> Alert:
    """The alert in the reader's language. The words that it comes with are English."""
    return alert if spoken() == ENGLISH else worded(alert, zone, now)


def say_ending(alert: Alert) -> str:
    """Why it ended, in a few words."""
    if alert.reason is None:
        return ""
    return (alert.facts and alert.facts.ending(alert.reason)) or REASON_WORDS[alert.reason]


@dataclass
class AskAlerts(Question[Page[Alert]], Paging):
    status: list[Status] = field(default_factory=list)
    rule: Rule | None = None
    subject: str | None = None
    text: str | None = None
    before: int | None = None
