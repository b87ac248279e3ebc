"""What a rule can answer about one alert key, and what that does to the alert."""

from dataclasses import dataclass, replace

from watchclock_shared.features import TRAITS
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.messages.facts import Facts
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import SEVERITIES, Reason, Severity

FLAPPING_WINDOW = 10 * MINUTE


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
    facts: Facts | None = None  # as they stand at its end, if they have changed


@dataclass(frozen=True, slots=True)
class Wait:
    """Change nothing, but ask again at `until`, or when one of `devices` gives a sign or goes silent.

    `reason` is for whoever reads the rule or its tests.
    """

    reason: str
    until: int | None = None
    devices: frozenset[str] = frozenset()


Decision = Open | Restate | Join | Resolve | Wait


def with_severity(alert: Alert, severity: Severity, now: int) -> Alert:
    """The alert at that severity. One that has become graver is news again, whoever had seen it before."""
    if SEVERITIES.index(severity) <= SEVERITIES.index(alert.severity):
        return replace(alert, severity=severity)
    return replace(
        alert,
        severity=severity,
        raised_at=now,
        rises=alert.rises + 1,
        status="open",
        told=[],
        seeded=False,
        acked_at=None,
        acked_by=None,
        acked_by_id=None,
        escalates=True,
        escalate_from=now,
    )


def with_reason(alert: Alert, reason: Reason, now: int, by: Visit | None) -> Alert:
    """The alert with that reason for ending.

    Only while it is withdrawn does it say since when, and by what.
    """
    if reason != "withdrawn":
        return replace(alert, reason=reason, withdrawn_at=None, withdrawn_by=None)
    if by and by.until and by.until > now:
        by = replace(by, until=None)  # he is still there, so we do not know when he will leave
    # While there is a backlog, an alert can have been resolved later than the time being judged.
    return replace(alert, reason=reason, withdrawn_at=max(now, alert.resolved_at or 0), withdrawn_by=by)


def is_flapping(earlier_starts: int) -> bool:
    """Whether a fault keeps coming back, given how many alerts it opened within FLAPPING_WINDOW."""
    return earlier_starts >= 2


def flapping_ending(alert: Alert, listening_since: int, now: int) -> Resolve | Wait:
    """Ends the one alert for a fault that kept coming back, once it has stayed, or stayed away, long enough.

    One that stays is `superseded`, since whoever took it for a nuisance must hear that it is now worse.
    """
    settled_at = alert.well_since or max(alert.unwell_since or alert.opened_at, listening_since)
    if now < settled_at + FLAPPING_WINDOW:
        return Wait("it may come or go again", until=settled_at + FLAPPING_WINDOW)
    return Resolve(TRAITS[alert.rule].well_again if alert.well_since else "superseded", even_if_flapping=True)
