"""A lone worker's check call: whose it is, what answers it, and its alert.

Unlike a patrol's, its countdown runs whether or not we can see.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from watchclock_shared.features.checkpoints.alerts import CheckpointOverdue
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Stretch, Visit
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import FOREVER, HOUR, MINUTE
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import Reason
from watchclock_timer.engine.decisions import Open, Resolve, Wait
from watchclock_timer.features.checkpoints.rules.alerts import Situation, overdue_facts
from watchclock_timer.features.checkpoints.rules.schedule import Gap, Schedule
from watchclock_timer.features.checkpoints.rules.sight import AWAITING_A_SIGN, Sight
from watchclock_timer.features.checkpoints.rules.visits import CheckpointState

_HOLDS_KEPT = 100  # enough to say whose it was when a scan that comes a day late was made


@dataclass(frozen=True)
class Hold:
    """A guard's time with a check, from an answer that took it or claimed it again."""

    name: str
    id: str
    since: Stamp
    signed_off_at: Stamp | None = None


@dataclass(frozen=True)
class Word:
    """A sign of life. It names nobody if it is a supervisor's word for the guard."""

    at: Stamp
    received_at: Stamp
    name: str | None = None
    id: str | None = None
    place: str | None = None


@dataclass(frozen=True)
class CheckCall:
    holds: tuple[Hold, ...] = ()  # oldest first
    ahead: tuple[Word, ...] = ()  # later than the time being judged, and so no visits yet


def holder_at(call: CheckCall, schedule: Schedule, standing: Alert | None, at: int) -> Hold | None:
    """Whose the check was then. It stays his while he is missing, or a searcher's scan would answer it."""
    hold = next((each for each in reversed(call.holds) if each.since <= at), None)
    if hold is None:
        return None
    _, duty_end = schedule.window(hold.since) or (0, 0)
    end = min(duty_end, hold.signed_off_at or FOREVER)
    is_missing = standing is not None and standing.since < end
    return hold if at < end or is_missing else None


def held_since(call: CheckCall, schedule: Schedule, hold: Hold) -> int:
    """When its guard took the check, however often he has claimed it again since."""
    since = hold.since
    while (earlier := holder_at(call, schedule, None, since - 1)) and earlier.id == hold.id:
        since = earlier.since
    return since


def has_an_account(author_id: str) -> bool:
    """Whether it is known to be a guard's id. A badge that is tied to nobody may be a cleaner's."""
    return author_id.startswith(("person:", "key:"))


def answers(visit: Visit, holder: Hold | None, standing: Alert | None, could_be_anothers: bool) -> bool:
    """Whether a visit answers a check.

    One to the check itself is made on purpose. One that names nobody is taken for the holder's, until
    others may be out looking for him. Any other must be his, or be by someone whose check it plainly is.
    """
    if visit.via is None or (holder and visit.by_id == holder.id):
        return True
    if holder and standing and visit.at >= standing.opened_at:
        return False
    if not visit.by_id:
        return True
    gives_way = holder is None or (has_an_account(visit.by_id) and not has_an_account(holder.id))
    return gives_way and not could_be_anothers


def hold_from(visit: Visit, present: Hold | None, signed_off_at: int | None) -> Hold | None:
    """The hold that an answer begins, if any. `signed_off_at` is the end of its maker's latest shift."""
    if not (visit.by and visit.by_id):
        return None
    is_on_his_way_out = signed_off_at is not None and signed_off_at <= visit.at < signed_off_at + HOUR
    if visit.via is not None and (is_on_his_way_out or (present and present.id == visit.by_id)):
        return None
    ends_at = signed_off_at if signed_off_at and signed_off_at > visit.at else None
    return Hold(visit.by, visit.by_id, visit.at, ends_at)


def taken_by(call: CheckCall, hold: Hold) -> CheckCall:
    holds = sorted((*call.holds, hold), key=lambda each: each.since)
    return replace(call, holds=tuple(holds[-_HOLDS_KEPT:]))


def after_signing_off(call: CheckCall, author_id: str, at: int) -> CheckCall:
    def ended(hold: Hold) -> Hold:
        return replace(hold, signed_off_at=hold.signed_off_at or at) if hold.id == author_id else hold

    return replace(call, holds=tuple(map(ended, call.holds)))


def with_word_ahead(state: CheckpointState, call: CheckCall) -> CheckpointState:
    return replace(state, last_seen=max(word.at for word in call.ahead)) if call.ahead else state


def unanswered(schedule: Schedule, state: CheckpointState, since: int, now: int) -> list[Gap]:
    """The checks from `since` on that were missed with no word after them: one for each spell of duty."""
    duty = schedule.on_duty(max(since, state.last_seen or 0), now + 1)
    gaps = (schedule.gap(start, end if end <= now else None, now) for start, end in duty)
    return [gap for gap in gaps if gap.is_lapse(now)]


def is_answered(alert: Alert, schedule: Schedule, state: CheckpointState, now: int) -> bool:
    """Whether he has been heard from since.

    The end of duty is no answer, nor is a late scan that leaves him still overdue. An alert that was opened
    by the clock, while ingest was down, is ahead of the time being judged.
    """
    return not unanswered(schedule, state, alert.since, max(now, alert.opened_at))


def reason_for_ending(overdue: Iterable[Span]) -> Reason:
    """Why it is over: he answered, or it was wrong. `overdue` has the lapses during `time_concerned`."""
    return "visited" if any(overdue) else "withdrawn"


def time_concerned(alert: Alert, now: int) -> Span:
    """The time that an alert is about. It starts earlier, since after an outage its duty may be over."""
    return (min(alert.since, alert.opened_at), alert.resolved_at or now)


def is_news(missed: list[Gap], standing: Alert | None) -> bool:
    """An alert that still stands from an earlier duty must not hide a check that is missed in this one."""
    return standing is None or (len(missed) > 1 and missed[-1].due >= standing.opened_at)


def opening(facts: CheckpointOverdue, situation: Situation, now: int) -> Open | Wait:
    if muted_until := situation.muted_until:
        return Wait("a supervisor has muted it", until=muted_until if muted_until > now else None)
    severity = situation.schedule.latest.severity
    return Open(facts, since=facts.quiet_since, severity=severity, replaces="superseded")


def ending(alert: Alert, missed: list[Gap], sight: Sight, now: int) -> Resolve | Wait:
    """Decides whether an unanswered alert ends, which takes a supervisor and the end of duty."""
    duty_ended_at = missed[-1].end
    if duty_ended_at is not None and duty_ended_at <= now and not alert.escalates:
        return Resolve("off_duty")
    if not alert.unconfirmed:
        return Wait("it takes word from him, or a supervisor and the end of duty")
    look_again = now + MINUTE if duty_ended_at is None else None
    return Wait("it may yet be confirmed", until=look_again, devices=frozenset(sight.awaited))


def with_unheard_time(sight: Sight, heard_until: int) -> Sight:
    """Adds the time since ingest was last heard as blind, which nothing in the ledger says yet."""
    start, end = sight.span
    if heard_until >= end:
        return sight
    return replace(sight, blind=[*sight.blind, Stretch(max(start, heard_until), end, "off")])


def facts_of(situation: Situation, sight: Sight, holder: Hold | None) -> CheckpointOverdue:
    """The alert's facts. It opens without awaiting a device's next sign, so until then it blames nobody."""
    facts = overdue_facts(situation, sight)
    awaits_a_sign = any(stretch.cause in AWAITING_A_SIGN for stretch in sight.doubtful)
    is_proven = sight.verdict(situation.schedule.terms_at(facts.as_of).threshold) == "missed"
    return replace(
        facts,
        rule="welfare",
        unconfirmed=facts.unconfirmed or (awaits_a_sign and not is_proven),
        last_seen_by=situation.state.last_visit.by or (holder.name if holder else None),
    )
