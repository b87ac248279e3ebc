"""When a round's one alert opens, what it says, and why it ends."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from watchclock_shared.features.rounds.alerts import RoundMissed
from watchclock_shared.features.rounds.messages import Round, RoundPoint
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.time.spans import Span, length, merge
from watchclock_shared.vocabulary import Severity
from watchclock_timer.engine.clock.rules import DRIFT
from watchclock_timer.engine.decisions import Open, Resolve, Restate, Wait, with_reason
from watchclock_timer.engine.unwatched import spans_of
from watchclock_timer.features.devices.rules.states import DeviceState

_NAMES_KEPT = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    """How a round that has fallen due stands at the time being judged."""

    round: Round
    span: Span
    severity: Severity | None
    outstanding: list[RoundPoint]
    some_were_removed: bool  # they would be outstanding, but nobody can visit what has left the site file
    devices: Mapping[str, DeviceState]  # those of the outstanding points
    is_blind_now: Callable[[str], bool]
    listening_from: int  # later than the time being judged while ingest's downtime is being judged


def round_of(alert: Alert) -> str:
    """The id of the round that an alert is about, or nothing."""
    return alert.facts.round if isinstance(alert.facts, RoundMissed) else ""


def outstanding_points(round: Round, last_seen: Callable[[str], int | None]) -> list[RoundPoint]:
    return [
        point
        for point in round.points
        if point.verdict in ("missed", "unverified") and (last_seen(point.checkpoint) or 0) < round.due_at
    ]


def not_heard_since(due: int, devices: Mapping[str, DeviceState]) -> frozenset[str]:
    """The supervised devices whose cable may have been cut just before the round fell due."""
    return frozenset(
        name
        for name, device in devices.items()
        if device.supervised and not (device.silent or device.removed_at) and (device.last_sign or 0) <= due
    )


def opening(situation: Situation, standing: Alert | None, now: int) -> Open | Wait:
    """Decides whether the route's latest due round opens an alert, if it has not opened one yet."""
    if not situation.outstanding or situation.round.excuse:
        return Wait("nothing is outstanding")
    if now < situation.listening_from:
        return Wait("ingest is not listening", until=situation.listening_from)
    if awaited := not_heard_since(situation.round.due_at, situation.devices):
        return Wait("the cable may just have been cut", devices=awaited)
    if not any(point.verdict == "missed" for point in situation.outstanding):
        mostly_seen = [point for point in situation.outstanding if _was_mostly_seen(point, situation.span)]
        if not mostly_seen:
            return Wait("we were blind, and another alert says so")
        if all(situation.is_blind_now(point.checkpoint) for point in mostly_seen):
            return Wait("a visit could not be heard now", devices=frozenset(situation.devices))
    # If nobody answered for the round before, this one must not put off its escalation.
    escalate_from = standing.escalate_from if standing and standing.escalates else None
    return Open(
        _facts(situation.round, len(situation.outstanding)),
        since=situation.round.due_at,
        severity=situation.severity,
        replaces="superseded",
        escalate_from=escalate_from,
    )


def reviewing(alert: Alert, situation: Situation, now: int) -> Resolve | Restate | Wait:
    """Decides what becomes of a standing alert that has not turned out to be wrong."""
    round = situation.round
    if now <= round.due_at:
        return Wait("the clock has been set back a little")
    if round.excuse and round.verdict == "excused":
        return Resolve("excused")
    if not situation.outstanding:
        return Resolve(
            "removed" if situation.some_were_removed else "visited", facts=_last_facts(alert, round)
        )
    if alert.acked_at and not alert.escalates and now > round.closes_at:
        return Resolve("handled")
    facts = _facts(round, len(situation.outstanding))
    if facts == alert.facts:
        return Wait("it still says what is so")
    return Restate(facts, since=round.due_at, is_news=facts.unconfirmed != alert.unconfirmed)


def fell_due_only_by_a_wrong_clock(round: Round, now: int) -> bool:
    return round.due_at - now > DRIFT


def was_walked_in_time(round: Round) -> bool:
    return all(
        point.verdict == "excused" or (point.visited_at is not None and point.visited_at <= round.due_at)
        for point in round.points
    )


def after_late_evidence(alert: Alert, round: Round | None, now: int) -> Alert | None:
    """A resolved alert with the reason and facts that late evidence gives it, or None if they stand."""
    was_withdrawn = alert.reason == "withdrawn"
    if round is None or fell_due_only_by_a_wrong_clock(round, now):
        return None if was_withdrawn else with_reason(alert, "withdrawn", now, by=None)
    if was_walked_in_time(round):
        return None if was_withdrawn else with_reason(alert, "withdrawn", now, last_to_arrive(round))
    # The visits that withdrew it were made later than their device's wrong clock said.
    if was_withdrawn:
        return with_reason(alert, "visited", now, by=None) if alert.withdrawn_by else None
    facts = _last_facts(alert, round)
    is_now_finished = round.first_verdict == "done" and facts != alert.facts
    return replace(alert, facts=facts) if is_now_finished else None


def last_to_arrive(round: Round | None) -> Visit | None:
    """Of the visits that it counts, the one that completed the evidence."""
    visits = [
        Visit(
            at=point.visited_at,
            device_time=None,
            received_at=point.received_at or point.visited_at,
            how=point.how or "device",
            by=point.by,
            by_id=point.by_id,
            sent_by=point.sent_by,
            proof=point.visit_proof,
            time_uncertain=point.time_uncertain,
        )
        for point in (round.points if round else ())
        if point.visited_at is not None
    ]
    return max(visits, key=lambda visit: visit.received_at, default=None)


def _was_mostly_seen(point: RoundPoint, span: Span) -> bool:
    return 2 * length(merge(spans_of(point.blind))) < length([span])


def _last_facts(alert: Alert, round: Round) -> RoundMissed:
    """What an alert says once nothing is outstanding. Its title stays, so that it is known for the same."""
    return replace(_facts(round, outstanding=0), unconfirmed=alert.unconfirmed)


def _facts(round: Round, outstanding: int) -> RoundMissed:
    unsure = [point for point in round.points if point.verdict == "unverified"]
    stretches = [stretch for point in unsure for stretch in (*point.blind, *point.doubtful)]
    missed = [point for point in round.points if point.verdict == "missed"]
    return RoundMissed(
        route_name=round.name,
        round=round.id,
        opens_at=round.opens_at,
        due_at=round.due_at,
        points=len(round.points),
        missed=len(missed),
        missed_names=tuple(point.name for point in missed[:_NAMES_KEPT]),
        unverified=len(unsure),
        unverified_names=tuple(point.name for point in unsure[:_NAMES_KEPT]),
        reached_late=sum((point.visited_at or 0) > round.due_at for point in round.points),
        outstanding=outstanding,
        causes=tuple(dict.fromkeys(stretch.cause for stretch in stretches)),
        unconfirmed=not missed,
    )
