"""What a rule can answer about one alert key. Monitors carry these out."""

from dataclasses import dataclass

from watchclock_shared.messages.facts import Facts
from watchclock_shared.vocabulary import Reason, Severity


@dataclass(frozen=True, slots=True)
class Open:
    """Open an alert for a problem that began at `since`. If one stands for the key, it is left alone."""

    facts: Facts
    since: int
    severity: Severity | None = None  # by default, the one in the rule's traits
    replaces: Reason | None = None  # with this, a standing alert is resolved instead of left alone
    escalate_from: int | None = None  # by default, the moment when it opens
    seeded: bool = False
    picture: str | None = None
    merges_until: int | None = None
    may_flap: bool = False  # it is a device's fault, and one that keeps coming back is one alert


@dataclass(frozen=True, slots=True)
class Restate:
    """The standing alert's facts have changed. Only a change that is news goes into the feed."""

    facts: Facts
    since: int
    is_news: bool
    severity: Severity | None = None  # by default, the one that it has


@dataclass(frozen=True, slots=True)
class Join:
    """The same thing has been reported again, and counts toward the standing alert."""

    merges_until: int | None
    severity: Severity


@dataclass(frozen=True, slots=True)
class Resolve:
    """End the standing alert, if there is one."""

    reason: Reason
    even_if_flapping: bool = False


@dataclass(frozen=True, slots=True)
class Wait:
    """Change nothing, but ask again at `until`, or when one of `devices` gives a sign or goes silent.

    `reason` is for whoever reads the rule or its tests.
    """

    reason: str
    until: int | None = None
    devices: frozenset[str] = frozenset()


Decision = Open | Restate | Join | Resolve | Wait
