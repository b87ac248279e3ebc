"""Which events raise an alert, when repeats join it, and when it ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from watchclock_shared.features.alarms.alerts import AlarmReported
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import MINUTE, SECOND
from watchclock_shared.time.duty import Duty
from watchclock_shared.vocabulary import ALARM_KINDS, SEVERITIES, Severity, fold
from watchclock_timer.engine.decisions import Join, Open, Resolve, Wait
from watchclock_timer.features.site_file.rules import AlarmTerms, SiteTerms

_CRITICAL_KINDS = frozenset({"fall", "fire", "panic"})
CRITICAL_MERGE = 30 * SECOND
"""A critical alarm that comes again after a longer pause than this is a new alert, and is pushed again."""


@dataclass(frozen=True, slots=True)
class Raised:
    """How an event that is an alarm should be told."""

    title: str | None
    severity: Severity
    merge: int


def alarm_subject(device: str, source: str, kind: str) -> str:
    return f"{device}/{fold(source)}/{fold(kind)}"


def device_of(subject: str) -> str:
    return subject.partition("/")[0]


def may_be_alarm(event: Event, possible_terms: Iterable[SiteTerms]) -> bool:
    """A quick test that spares most events the rest of the work."""
    kind = fold(event.kind)
    return event.kind in ALARM_KINDS or any(
        alarm.kind == kind for terms in possible_terms for alarm in terms.alarms
    )


def alarm_for(
    event: Event, device: str, at: int | None, is_visit: bool, possible_terms: Iterable[SiteTerms]
) -> Raised | None:
    """How an active event is told, or None if it is no alarm.

    `at` is None while we do not know the time of day. Where we cannot know which version of the site file
    applied, or which of its alarms, the gravest wins.
    """
    answers = (each for terms in possible_terms for each in _alarms_under(terms, event, device, at, is_visit))
    return max(answers, key=lambda raised: SEVERITIES.index(raised.severity), default=None)


def merge_for(event: Event, device: str, possible_terms: Iterable[SiteTerms]) -> int:
    """How long a pause ends its repeats, even if the site file has switched its alarm off."""
    raised = alarm_for(event, device, at=None, is_visit=False, possible_terms=possible_terms)
    return raised.merge if raised else _usual_merge("warning")


def _alarms_under(
    terms: SiteTerms, event: Event, device: str, at: int | None, is_visit: bool
) -> Iterator[Raised]:
    usual: Severity = "critical" if event.kind in _CRITICAL_KINDS else "warning"
    for alarm in terms.alarms:
        duty = Duty.parse(alarm.duty, terms.holidays)
        if _matches(alarm, event, device) and (at is None or duty.holds(at, ZoneInfo(terms.zone))):
            if alarm.severity != "off":
                severity = alarm.severity or usual
                yield Raised(alarm.title, severity, alarm.merge or _usual_merge(severity))
            if at is not None or duty.always:
                return  # the first that matches overrides all others
    if event.kind in ALARM_KINDS and not is_visit:
        yield Raised(None, usual, _usual_merge(usual))


def _matches(alarm: AlarmTerms, event: Event, device: str) -> bool:
    return (
        alarm.kind == fold(event.kind)
        and alarm.device in (None, device)
        and alarm.source in (None, fold(event.source))
    )


def _usual_merge(severity: Severity) -> int:
    return CRITICAL_MERGE if severity == "critical" else 2 * MINUTE


def opening(
    facts: AlarmReported, raised: Raised, picture: str | None, standing: Alert | None, now: int
) -> Open | Join:
    # With no end to its merging, a lost picture's alert stands until the picture is back.
    merges_until = None if facts.kind == "video_loss" else now + raised.merge
    if standing and (standing.merges_until is None or now <= standing.merges_until):
        return Join(merges_until, raised.severity)
    # If nobody answered the older alert, a newer one must not put off its escalation.
    unanswered = standing if standing and not standing.acked_at else None
    return Open(
        facts,
        since=facts.at,
        severity=raised.severity,
        replaces="superseded" if unanswered else "handled",
        escalate_from=unanswered.escalate_from if unanswered else None,
        picture=picture,
        merges_until=merges_until,
        may_flap=facts.kind == "video_loss",
    )


def ending(alert: Alert, device_removed: bool, now: int) -> Resolve | Wait:
    if device_removed:
        return Resolve("removed")
    if alert.merges_until is None:
        return Wait("the picture is not back")
    if alert.acked_at is None:
        return Wait("nobody has acknowledged it")
    if now <= alert.merges_until:
        return Wait("a repeat could still join it", until=alert.merges_until + 1)
    return Resolve("handled")
