"""When a checkpoint's alert opens, what it says and why it ends, and the one word for how it stands."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from watchclock_shared.features import TRAITS
from watchclock_shared.features.checkpoints.alerts import CheckpointOverdue, JobFailed
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Stretch
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_shared.time.spans import Span, beyond, length, merge, subtract
from watchclock_shared.vocabulary import Cause, Reason, State
from watchclock_timer.engine.decisions import Open, Restate, Wait
from watchclock_timer.engine.unwatched import spans_of

from .held_inputs import is_only_a_long_press
from .schedule import Gap, Schedule
from .sight import AWAITING_A_SIGN, Sight
from .visits import CheckpointState, JobFailure


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    """How one checkpoint stands at the time being judged."""

    schedule: Schedule
    state: CheckpointState
    sight: Sight | None  # what we could see of the running gap, once that gap is a lapse
    muted_until: int | None
    listening_from: int  # later than the time being judged while ingest's downtime is being judged


def opening(situation: Situation, now: int) -> Open | Wait:
    """Decides whether an alert opens for a checkpoint that has none standing."""
    sight = situation.sight
    severity = situation.schedule.latest.severity
    if held_back := _held_back(situation, now):
        return held_back
    if failure := situation.state.failure:
        return Open(_job_failed(situation, failure), since=failure.at, severity=severity)
    if sight is None:
        return Wait("there is no lapse")
    lacking = _threshold(situation, sight) + 1 - sight.clock
    if lacking <= 0:
        facts = overdue_facts(situation, sight)
        return Open(facts, since=facts.quiet_since, severity=severity)
    if lacking <= sight.pending_time:
        return Wait("the cable may just have been cut", devices=frozenset(sight.awaited))
    if sight.blind_still:
        return Wait("its clock is paused while we are blind")
    return Wait("blind time has put off its deadline", until=now + lacking - sight.pending_time)


def restating(alert: Alert, situation: Situation) -> Restate | Wait:
    """Decides whether a standing alert's facts have changed. Minutes that merely go by change nothing."""
    if failure := situation.state.failure:
        return restated(alert, _job_failed(situation, failure), since=failure.at)
    if situation.sight:
        facts = overdue_facts(situation, situation.sight)
        return restated(alert, facts, since=facts.quiet_since)
    return Wait("there is nothing to say")


def restated(alert: Alert, facts: JobFailed | CheckpointOverdue, since: int) -> Restate | Wait:
    if alert.facts is None:
        is_news = since != alert.since or facts.is_unconfirmed() != alert.unconfirmed
        return Restate(facts, since, is_news)
    if since != alert.since or _gist(facts) != _gist(alert.facts):
        return Restate(facts, since, is_news=True)
    if _blindness(facts) != _blindness(alert.facts):
        return Restate(facts, since, is_news=False)
    return Wait("it still says what is so")


def next_review(alert: Alert, situation: Situation, now: int) -> Wait:
    """When to look at a standing alert again. It is unconfirmed until a whole threshold has been watched."""
    sight = situation.sight
    if held_back := _held_back(situation, now):
        return held_back
    if sight is None or not alert.unconfirmed:
        return Wait("only a visit or the end of duty changes it")
    if sight.blind_still:
        return Wait("nothing is watched while we are blind")
    # Time that still awaits a sign of life may yet turn out to have been watched.
    doubtful = [each for each in sight.doubtful if each.cause not in AWAITING_A_SIGN or each.end < now]
    unwatched_until = max(end for _, end in spans_of([*sight.blind, *doubtful, *sight.mutes]))
    earliest = unwatched_until + _threshold(situation, sight) + 1
    if earliest > now:
        return Wait("a whole threshold has not been watched yet", until=earliest)
    return Wait("the next sign of life may confirm it", devices=frozenset(sight.awaited))


def is_over(state: CheckpointState) -> bool:
    """A stale check-in that leaves the point overdue does not end its alert."""
    return state.lapsing_since is None and state.failure is None


def reason_for_ending(
    alert: Alert, schedule: Schedule, last_seen: int | None, overdue: Iterable[Span], now: int
) -> Reason:
    """Why an alert is over. `overdue` has the times by which its checkpoint's lapses ran over."""
    if not TRAITS[alert.rule].takes_late_evidence and (last_seen or 0) >= alert.opened_at:
        return "visited"  # it may have opened on a job's failure, which is no lapse
    ended_at = alert.resolved_at or now
    if not any(due < ended_at and end > alert.opened_at for due, end in overdue):
        return "withdrawn"
    return "visited" if schedule.window(ended_at) else "off_duty"


def revised_reason(alert: Alert, reason_now: Reason, may_reinstate: bool) -> Reason | None:
    """A resolved alert's new reason, after its checkpoint's lapses have changed.

    None if the old one stands.
    """
    was_withdrawn = alert.reason == "withdrawn"
    if reason_now == "withdrawn":
        return None if was_withdrawn else reason_now
    return reason_now if was_withdrawn and may_reinstate else None


def _held_back(situation: Situation, now: int) -> Wait | None:
    if situation.schedule.latest.removed:
        return Wait("it has left the site file")
    if situation.muted_until:
        return Wait("it is muted", until=situation.muted_until)
    if now < situation.listening_from:
        return Wait("ingest is not listening", until=situation.listening_from)
    return None


def overdue_facts(situation: Situation, sight: Sight) -> CheckpointOverdue:
    start, now = sight.span
    terms = situation.schedule.terms_at(now)
    doubtful = _worth_telling(sight, terms.threshold)
    # Where something is known to have been wrong, the title blames nobody, just as with blind time.
    we_may_be_to_blame = bool(sight.blind) or any(each.cause != "unsupervised" for each in doubtful)
    backdated = situation.state.backdated
    if backdated and not backdated.dated <= start < backdated.arrived_at:
        backdated = None
    mute = sight.mutes[-1] if sight.mutes else None
    return CheckpointOverdue(
        checkpoint_name=terms.name,
        rule=terms.rule,
        quiet_since=start,
        as_of=now,
        last_seen_at=situation.state.last_seen,
        unconfirmed=we_may_be_to_blame and sight.verdict(_threshold(situation, sight)) != "missed",
        blind_seconds=sight.blind_time // SECOND,
        blind_causes=_causes(sight.blind),
        doubtful_seconds=length(merge(spans_of(doubtful))) // SECOND,
        doubtful_causes=_causes(doubtful),
        is_still_blind=sight.blind_still is not None,
        is_still_doubtful=sight.blind_still is None and any(each.end >= now for each in doubtful),
        mute_ended_at=mute.end if mute else None,
        mute_was_break=bool(mute and mute.is_break),
        backdated_arrival_at=backdated.arrived_at if backdated else None,
        backdated_by_seconds=(backdated.arrived_at - backdated.dated) // SECOND if backdated else 0,
    )


def facts_at_the_end(facts: CheckpointOverdue, whole_gap: Sight, threshold: int) -> CheckpointOverdue:
    """The facts with their sums run on to the gap's end."""
    doubtful = _worth_telling(whole_gap, threshold)
    return replace(
        facts,
        as_of=whole_gap.span[1],
        blind_seconds=whole_gap.blind_time // SECOND,
        blind_causes=_causes(whole_gap.blind),
        doubtful_seconds=length(merge(spans_of(doubtful))) // SECOND,
        doubtful_causes=_causes(doubtful),
        is_still_blind=False,
        is_still_doubtful=False,
    )


def _worth_telling(sight: Sight, threshold: int) -> list[Stretch]:
    return [
        each
        for each in sight.doubtful
        if each.cause != "pending" and not is_only_a_long_press(each, threshold)
    ]


def _threshold(situation: Situation, sight: Sight) -> int:
    start, now = sight.span
    return situation.schedule.terms_at(now).threshold_from(start)


def _causes(stretches: list[Stretch]) -> tuple[Cause, ...]:
    return tuple(dict.fromkeys(stretch.cause for stretch in stretches))


def _job_failed(situation: Situation, failure: JobFailure) -> JobFailed:
    return JobFailed(
        job_name=situation.schedule.latest.name,
        failed_at=failure.at,
        exit_status=failure.exit_status,
        last_success_at=situation.state.last_seen,
    )


def _blindness(facts: object) -> object:
    if isinstance(facts, CheckpointOverdue):
        return (facts.blind_seconds, facts.is_still_blind, facts.is_still_doubtful)
    return None


def _gist(facts: object) -> object:
    """The facts that, if they change, are worth telling subscribers."""
    if isinstance(facts, CheckpointOverdue):
        return (facts.checkpoint_name, facts.rule, facts.unconfirmed, facts.backdated_arrival_at)
    return facts


def due_at(gap: Gap, sight: Sight) -> int:
    """When its clock passes the threshold, if we stay able to see."""
    counting = subtract([(gap.start, FOREVER)], spans_of(sight.blind))
    due, _ = beyond(counting, gap.threshold)[0]
    return due


def due_soon_from(due: int, threshold: int) -> int:
    return due - threshold // 5


def state_of(gap: Gap | None, due: int | None, *, alerted: bool, muted: bool, now: int) -> State:
    """The one word for how a checkpoint with a threshold stands. `due` is None while we are blind."""
    if gap is None:
        return "overdue" if alerted else "off_duty"  # a job can fail outside its hours
    if muted:
        return "muted"
    if due is None:
        return "cannot_tell"
    if alerted:
        return "overdue"
    if gap.is_lapse(now):
        return "cannot_tell"
    return "due_soon" if now >= due_soon_from(due, gap.threshold) else "ok"


def state_with_no_threshold(*, is_blind: bool, muted: bool) -> State:
    """The same for one that is only on routes, and so is never overdue itself."""
    if muted:
        return "muted"
    return "cannot_tell" if is_blind else "ok"
