"""Commands and questions about any alert, and the notifier's account of its pushes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from watchclock_shared.features import AnyParticulars, Deed
from watchclock_shared.messages.alerts import Alert, ReceiptOutcome
from watchclock_shared.messages.question import Command, Done, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.site.model import Target


@dataclass
class Acknowledge(Command):
    alerts: list[str]
    note: str | None = None


@dataclass
class AcknowledgeAll(Command):
    """All that stand, up to the newest that the person could have seen."""

    up_to: str
    note: str | None = None


@dataclass
class AddNote(Command):
    alert: str
    note: str


@dataclass
class Remind(Command):
    alert: str
    every: int | None  # None stops the reminders


@dataclass
class Receipt:
    """The notifier's account of one push about one alert."""

    id: str
    alert: str
    target: str
    outcome: ReceiptOutcome
    at: int
    error: str | None = None


@dataclass
class RecordReceipts(Question[Done]):
    receipts: list[Receipt]


@dataclass
class PushResult:
    error: str | None = None
    uncertain: bool = False  # it was sent and got no answer, so it may have arrived
    for_good: bool = False  # this very message was refused, and would be again


@dataclass
class SendTestPush(Question[PushResult]):
    """Asks the notifier to send one target a test."""

    target: str
    author: str


@dataclass
class Critical:
    """The critical alerts that nobody has acknowledged, and any others that every page must show."""

    newest: list[Alert]
    count: int
    banners: list[Alert] = field(default_factory=list)


@dataclass
class AskCritical(Question[Critical]):
    pass


@dataclass
class Action:
    """Something that a person did, or a push that was made for an alert."""

    at: Instant
    author: str
    author_id: str | None
    by_person: bool  # if not, the author is a target
    kind: Deed | ReceiptOutcome
    duration_seconds: int | None
    what: str  # for a person, the kind and duration in words; for a push, the kind again
    about: str
    text: str | None
    alert: str | None
    particulars: AnyParticulars | None = None  # what `about` and `text` were worded from, if anything
    round: str | None = None  # the one that it was about, itself or through its alert


def can_remind(alert: Alert, targets: Iterable[Target]) -> bool:
    # A target with `after` hears nothing of an alert until the alert has escalated to it.
    return any(
        target.takes_alert(alert) and (not target.after or alert.escalates or target.id in alert.told)
        for target in targets
    )
