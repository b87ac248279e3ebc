"""What the rules work on.

`Delivery`, `Notice` and `TargetTerms` rest in deliveries.db as JSON, so a new field needs a default.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Literal, NamedTuple

from watchclock_shared.features import TRAITS, Rule
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.site.model import Target
from watchclock_shared.time.durations import DAY
from watchclock_shared.vocabulary import Severity

PushKind = Literal["first", "reminder", "clear", "withdrawal"]
NEEDS_ATTENTION: tuple[PushKind, ...] = ("first", "reminder")
"""The kinds that tell of a problem. The others say that there is none any more."""
RETRY_FOR = DAY


@dataclass(frozen=True, slots=True)
class Notice:
    """Where one target stands with one alert."""

    told_at: int | None = None  # when the latest push succeeded
    unanswered: int = 0  # first pushes that were started, and are not known to have failed
    knows_over: bool = False
    knows_withdrawn: bool = False
    failed_at: int | None = None  # the latest failure, until a push succeeds
    retried_for: int = 0  # how long pushes have been failing, in milliseconds
    told_before_rise: bool = False  # it heard of the alert when that was less severe

    @property
    def gave_up(self) -> bool:
        return self.retried_for > RETRY_FOR


@dataclass(frozen=True, slots=True)
class Delivery:
    """One alert on its way to its targets. A target that has no notice here is never told of it."""

    alert: Alert
    heard_at: int  # when the notifier learned that the alert had opened, or had ended
    notices: Mapping[str, Notice] = field(default_factory=dict)  # by target
    # A number in the feed. Entries up to it were written before the timer had our receipts, so they show
    # the alert as untold. If we forgot the delivery before reading them, we would push the alert again.
    keep_until: int = 0

    def with_notice(self, target: str, notice: Notice) -> "Delivery":
        return replace(self, notices={**self.notices, target: notice})


@dataclass(frozen=True, slots=True)
class TargetTerms:
    """What decides which pushes a target is owed. Its URL is a secret, and is not kept."""

    min_severity: Severity
    rules: list[Rule] | None
    after: int | None
    remind: int | None
    all_clear: bool
    sites: list[str] | None = None

    @staticmethod
    def of(target: Target) -> "TargetTerms":
        return TargetTerms(**{each.name: getattr(target, each.name) for each in fields(TargetTerms)})

    def as_target(self, target_id: str) -> Target:
        """One that can be owed pushes, though not sent them."""
        return Target.model_construct(id=target_id, url="", **asdict(self))


@dataclass(frozen=True, slots=True)
class Known:
    """Who has been told of a problem that has an `identity`, and which alert it last was."""

    alert: str
    at: int
    told: Mapping[str, Severity] = field(default_factory=dict)  # by target, as grave as it then was


class PushItem(NamedTuple):
    """One thing that a push says. A digest has several."""

    kind: PushKind
    alert: Alert


def is_own(alert: Alert) -> bool:
    """Whether the notifier raised it, to say that the timer is gone. The ledger knows nothing of those."""
    return not TRAITS[alert.rule].in_ledger


@dataclass(frozen=True, slots=True)
class Lane:
    """A queue of pushes to one target, with a pace of its own.

    Critical alerts have a lane to themselves, so that a flood of warnings cannot hold up a fall.
    """

    target: str
    critical: bool

    @property
    def name(self) -> str:
        """The name under which its pace is stored, so the spelling is part of deliveries.db's format."""
        return f"{self.target} {'critical' if self.critical else 'other'}"

    @staticmethod
    def named(name: str) -> "Lane":
        target, _, sort = name.partition(" ")
        return Lane(target, critical=sort == "critical")


def lanes_of(target: str) -> list[Lane]:
    return [Lane(target, critical=True), Lane(target, critical=False)]


def lane_for(target: str, kind: PushKind, alert: Alert) -> Lane:
    """The lane in which a push waits.

    An all-clear or a withdrawal is never urgent, however grave its alert was.
    """
    return Lane(target, critical=alert.severity == "critical" and kind in NEEDS_ATTENTION)
