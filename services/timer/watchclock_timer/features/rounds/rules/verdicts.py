"""A round's verdict and each of its points', from what was counted, what we could see, and any excuse."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.rounds.messages import (
    PointVerdict,
    Proof,
    Round,
    RoundPoint,
    RoundVerdict,
    route_key,
)
from watchclock_shared.messages.evidence import Excuse, Mute
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.clock.rules import DRIFT
from watchclock_timer.engine.unwatched import spans_of
from watchclock_timer.features.checkpoints.rules.lapses import first_standing, is_a_double_tap
from watchclock_timer.features.checkpoints.rules.sight import Sight

from .counts import Counted
from .timetable import Expected


@dataclass(frozen=True, slots=True, kw_only=True)
class Surroundings:
    """What a round's verdict rests on, besides its count."""

    span: Span  # from when a visit could count, or the route was configured, until it is due
    sight: Callable[[str, Span], Sight]  # of a checkpoint
    mute_when_due: Callable[[str], Mute | None]  # of a checkpoint, or of the whole route
    names: Mapping[str, str]


def judge_points(counted: Counted, around: Surroundings, now: int) -> list[RoundPoint]:
    checkpoints = counted.expected.terms.checkpoints
    times = counted.times
    makers = counted.makers
    is_due = now > counted.expected.slot.due
    sights = {name: around.sight(name, around.span) for name in checkpoints if is_due and name not in times}
    shortest = counted.expected.terms.shortest
    too_brief = not times and _could_not_have_been_walked_unseen(list(sights.values()), shortest)

    def judge(index: int, checkpoint: str) -> RoundPoint:
        name = around.names[checkpoint]
        if checkpoint in times:
            maker = makers.get(checkpoint)
            return RoundPoint(
                checkpoint=checkpoint,
                name=name,
                verdict="visited",
                visited_at=times[checkpoint],
                received_at=counted.count.arrived_late.get(checkpoint),
                by=maker.name if maker else None,
                by_id=maker.id if maker else None,
                how=maker.how if maker else "device",
                sent_by=maker.sent_by if maker else None,
            )
        mute = around.mute_when_due(checkpoint)
        if not is_due:
            return RoundPoint(checkpoint=checkpoint, name=name, verdict=None, mute=mute)
        sight = sights[checkpoint]
        proof: Proof | None = None
        if mute is None:
            between = _between_neighbours(counted.count.times, index)
            proof = _proof(sight, around.sight(checkpoint, between) if between else None, too_brief)
        return RoundPoint(
            checkpoint=checkpoint,
            name=name,
            verdict="excused" if mute else "missed" if proof else "unverified",
            proof=proof,
            blind=sight.blind,
            doubtful=sight.doubtful,
            mute=mute,
        )

    return [judge(index, checkpoint) for index, checkpoint in enumerate(checkpoints)]


def points_while_off(expected: Expected, mutes: Iterable[Mute]) -> tuple[PointVerdict, ...]:
    """What `judge_points` would say, far sooner, of a round with no visit that passed inside an outage."""
    muted = {mute.checkpoint for mute in mutes if mute.start <= expected.slot.due < mute.end}
    all_muted = route_key(expected.route) in muted
    return tuple(
        "excused" if all_muted or name in muted else "unverified" for name in expected.terms.checkpoints
    )


def round_verdict(points: Iterable[PointVerdict | None]) -> RoundVerdict | None:
    verdicts = set(points)
    if verdicts == {"visited"}:
        return "done"
    if None in verdicts:
        return None
    if "missed" in verdicts:
        return "missed"
    return "unverified" if "unverified" in verdicts else "excused"


def _proof(throughout: Sight, between_neighbours: Sight | None, too_brief: bool) -> Proof | None:
    if not _unwatched(throughout):
        return "watched"
    # A box with no heartbeat that reports points 6 and 8 was working at point 7.
    if between_neighbours and not throughout.blind and not _unwatched(between_neighbours):
        return "neighbours"
    return "too_brief" if too_brief else None


def _between_neighbours(times: Sequence[int | None], index: int) -> Span | None:
    """From one to the other of the visits at its nearest visited neighbours, if it has one on each side."""
    before = next((at for at in reversed(times[:index]) if at is not None), None)
    after = next((at for at in times[index + 1 :] if at is not None), None)
    # With no time between them, nothing was watched between them.
    if before is None or after is None or before == after:
        return None
    return (min(before, after), max(before, after))


def _could_not_have_been_walked_unseen(sights: list[Sight], shortest: int | None) -> bool:
    """So that a reboot hides no missed round."""
    edges = [edge for sight in sights for span in _unwatched(sight) for edge in span]
    return shortest is not None and max(edges, default=0) - min(edges, default=0) < shortest


def _unwatched(sight: Sight) -> list[Span]:
    return spans_of([*sight.blind, *sight.doubtful])


def round_with_excuses(round: Round, excuses: list[Excuse]) -> Round:
    """A round that turns out to have been done is done, whatever was said for it."""
    # One from before it fell due was given by a wrong clock, and says nothing of the real round.
    excuses = [each for each in excuses if each.at >= round.due_at - DRIFT]
    excuse = first_standing(excuses)
    verdict = "excused" if excuse and round.first_verdict != "done" else round.first_verdict
    return replace(round, verdict=verdict, excuse=excuse, excuses=excuses)


def is_new_round_excuse(round: Round, given: Excuse) -> bool:
    if round.verdict is None:
        raise Refusal(
            "That round can still be walked in time; mute its route, or excuse it once it is due", 409
        )
    if round.verdict == "done":
        raise Refusal("That round was done, so it needs no excuse", 409)
    return not is_a_double_tap(given, round.excuses)


def round_needs_taking_back(round: Round) -> bool:
    """If that has been done already, as by the first tap of two, there is nothing wrong and nothing to do."""
    if round.excuses:
        return round.excuse is not None
    if round.verdict == "excused":
        raise Refusal("That round is excused by a mute, which cannot be taken back", 409)
    raise Refusal("Nobody has excused that round, so there is nothing to take back", 409)
