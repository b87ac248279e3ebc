"""A lapse with its evidence and its excuses, and which lapses need working out again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.evidence import Excuse, Lapse, Visit
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.spans import Span, clip
from watchclock_timer.engine.unwatched import is_long, outage_stands_for

from .schedule import Gap, Schedule
from .sight import Sight
from .visits import CheckpointState


def make_lapse(
    checkpoint: str,
    gap: Gap,
    sight: Sight,
    *,
    before: Visit | None,
    after: Visit | None,
    excuses: list[Excuse],
) -> Lapse:
    verdict = sight.verdict(gap.threshold)
    lapse = Lapse(
        id=f"{checkpoint}.{gap.start}",
        checkpoint=checkpoint,
        start=gap.start,
        end=gap.end,
        due_at=gap.due,
        threshold_seconds=gap.threshold // SECOND,
        verdict=verdict,
        first_verdict=verdict,
        visit_before=before,
        visit_after=after,
        blind=sight.blind,
        doubtful=sight.doubtful,
        mutes=sight.mutes,
        longest_watched_seconds=sight.longest_accountable // SECOND,
    )
    return with_excuses(lapse, excuses)


def gaps_while_off(
    schedule: Schedule, outages: Iterable[Span], period: Span, visits: list[int], now: int
) -> list[Gap]:
    """The gaps of the duty that long outages stand for, which are never stored as lapses."""
    gaps: list[Gap] = []
    for outage in filter(is_long, outages):
        for part in clip([outage], *period):
            for start, _ in schedule.on_duty(*part):
                duty = schedule.window(start)
                if duty and outage_stands_for(duty, [outage]):
                    gaps += schedule.gaps_during(duty, visits, now)
    return gaps


def next_look(schedule: Schedule, outage: Span, now: int) -> int:
    """When duty next starts or ends, passing over the duty that `outage` stands for."""
    start, end = outage
    if start <= now < end and is_long(outage) and schedule.window(now) is None:
        return end
    return schedule.next_change(now)


def gap_of(lapse: Lapse) -> Gap:
    return Gap(lapse.start, lapse.end, threshold=lapse.due_at - lapse.start)


def instants_to_recount(schedule: Schedule, state: CheckpointState, now: int) -> list[int]:
    """An instant inside each gap whose stored lapse the mere passing of time has made wrong."""
    instants = [start + 1 for start in state.unsettled]
    gap = schedule.running_gap(state.quiet_from, now)
    lapsing_since = gap.start if gap and gap.is_lapse(now) else None
    if state.lapsing_since not in (None, lapsing_since):
        # The lapse that was running has ended with its duty, or a new threshold has undone it.
        instants.append((state.lapsing_since or 0) + 1)
    elif gap is None:
        last_gap = schedule.running_gap(state.quiet_from, now - 1)
        if last_gap and last_gap.is_lapse(now):
            instants.append(now - 1)  # it became a lapse in the last instant of duty
    if lapsing_since not in (None, state.lapsing_since):
        instants.append(now)
    return instants


def after_recount(
    state: CheckpointState, recounted: Span, lapses: list[Lapse], unsettled: list[int]
) -> CheckpointState:
    """The state once `lapses` are all that start within `recounted`. `unsettled` ones await a sign."""
    start, end = recounted
    lapsing_since = state.lapsing_since
    if lapsing_since is not None and start <= lapsing_since < end:
        lapsing_since = None
    lapsed_until = state.lapsed_until
    for lapse in lapses:
        if lapse.end is None:
            lapsing_since = lapse.start
        else:
            lapsed_until = max(lapsed_until, lapse.end)
    elsewhere = [each for each in state.unsettled if not start <= each < end]
    return replace(
        state, lapsing_since=lapsing_since, lapsed_until=lapsed_until, unsettled=(*elsewhere, *unsettled)
    )


@dataclass(frozen=True, slots=True)
class TakingBack:
    """A supervisor's ending of every excuse that stands for a lapse."""

    author: str
    author_id: str | None
    at: int


def excuses_after(deeds: Iterable[Excuse | TakingBack]) -> list[Excuse]:
    """The excuses that those deeds leave, each marked if it was taken back. `deeds` are in order."""
    excuses: list[Excuse] = []
    for deed in deeds:
        if isinstance(deed, Excuse):
            excuses.append(deed)
        else:
            excuses = [_taken_back(each, deed) if _stands(each) else each for each in excuses]
    return excuses


def with_excuses(lapse: Lapse, excuses: list[Excuse]) -> Lapse:
    excuse = first_standing(excuses)
    verdict = "excused" if excuse else lapse.first_verdict
    return replace(lapse, verdict=verdict, excuse=excuse, excuses=excuses)


def first_standing(excuses: list[Excuse]) -> Excuse | None:
    return next(filter(_stands, excuses), None)


def is_new_excuse(lapse: Lapse, given: Excuse) -> bool:
    if lapse.end is None:
        raise Refusal(
            later("That lapse is still running; mute the checkpoint, or excuse it once it ends"), 409
        )
    return not is_a_double_tap(given, lapse.excuses)


def is_a_double_tap(given: Excuse, earlier: list[Excuse]) -> bool:
    """The same words from the same person, while they still stand."""
    standing = [(each.author_id, each.author, each.reason) for each in earlier if _stands(each)]
    return (given.author_id, given.author, given.reason) in standing


def needs_taking_back(lapse: Lapse) -> bool:
    """Whether an excuse stands. It refuses if there never was one, but not after the first tap of two."""
    if lapse.excuses:
        return lapse.excuse is not None
    if lapse.verdict == "excused":
        raise Refusal(later("That lapse is excused by a mute or a break, which cannot be taken back"), 409)
    raise Refusal(later("Nobody has excused that lapse, so there is nothing to take back"), 409)


def _stands(excuse: Excuse) -> bool:
    return excuse.taken_back_at is None


def _taken_back(excuse: Excuse, deed: TakingBack) -> Excuse:
    return replace(excuse, taken_back_at=deed.at, taken_back_by=deed.author, taken_back_by_id=deed.author_id)
