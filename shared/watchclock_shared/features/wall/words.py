"""An alert's detail as pages show it."""

from dataclasses import replace
from datetime import tzinfo

from watchclock_shared.features.checkpoints.alerts import CheckpointOverdue
from watchclock_shared.features.rounds.alerts import RoundMissed
from watchclock_shared.messages.alerts import Alert, current_words
from watchclock_shared.messages.evidence import Lapse

_NAMED_ON_A_PAGE = 3


def brief_detail(alert: Alert, zone: tzinfo, now: int) -> str:
    """Its detail, but naming only a round's first few points, since a page lists them apart."""
    facts = alert.facts
    if not isinstance(facts, RoundMissed):
        return current_words(alert, zone, now).detail
    brief = replace(
        facts,
        missed_names=facts.missed_names[:_NAMED_ON_A_PAGE],
        unverified_names=facts.unverified_names[:_NAMED_ON_A_PAGE],
    )
    return current_words(replace(alert, facts=brief), zone, now).detail


def running_detail(alert: Alert, zone: tzinfo, now: int, count: str) -> str | None:
    """The detail of an alert whose quiet time still grows, for a page that has a running `count` of that."""
    if isinstance(alert.facts, CheckpointOverdue) and alert.status != "resolved":
        return alert.facts.with_names_isolated().detail(zone, now, quiet_until=now, count=count)
    return None


def whole_detail(alert: Alert, lapse: Lapse | None, zone: tzinfo, now: int) -> str:
    """Its detail with all of its gap, as the evidence now has it."""
    if not isinstance(alert.facts, CheckpointOverdue) or alert.reason == "withdrawn":
        return brief_detail(alert, zone, now)
    # A check-in that arrived late ended the gap before it ended the alert.
    quiet_until = lapse.end if lapse and lapse.end else alert.resolved_at or now
    facts = alert.facts.with_names_isolated()
    return facts.detail(zone, now, quiet_until, is_over=alert.status == "resolved")
