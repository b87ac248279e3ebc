"""A round's verdict and each of its points', from what was counted, what we could see, and any excuse."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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
from watchclock_shared.text.language import later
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
    earlier_mute: Callable[[str], Mute | None]  # one that ends while the round is open
    stand_ins: Mapping[str, str]  # for each checkpoint, one whose sight and mutes are the same as its own


class Finding(NamedTuple):
    """The verdict on a point that a due round has no visit for, and its evidence."""

    verdict: PointVerdict
    proof: Proof | None
    sight: Sight
    mute: Mute | None


def findings(counted: Counted, around: Surroundings) -> list[Finding | None]:
    """For each point of a round that has fallen due, what its lack of a visit means. None if it has one."""
    times = counted.count.times
    terms = counted.expected.terms
    stand_ins = [
        around.stand_ins[name] if at is None else None
        for name, at in zip(terms.checkpoints, times, strict=True)
    ]
    sights = {name: around.sight(name, around.span) for name in dict.fromkeys(stand_ins) if name}
    has_visits = None in stand_ins
    too_brief = not has_visits and _could_not_have_been_walked_unseen(list(sights.values()), terms.shortest)
    found: dict[tuple[str, Span | None], Finding] = {}

    def finding(name: str, between: Span | None) -> Finding:
        if (name, between) not in found:
            sight = sights[name]
            mute = around.mute_when_due(name)
            proof = None if mute else _proof(sight, between and around.sight(name, between), too_brief)
            verdict: PointVerdict = "excused" if mute else "missed" if proof else "unverified"
            found[name, between] = Finding(verdict, proof, sight, mute)
        return found[name, between]

    return [
        finding(name, _between_neighbours(times, index) if has_visits else None) if name else None
        for index, name in enumerate(stand_ins)
    ]


def judge_points(
    counted: Counted, around: Surroundings, names: Mapping[str, str], now: int
) -> list[RoundPoint]:
    """Each point of a round with its verdict, and who made its visit or why we say that nobody did."""
    checkpoints = counted.expected.terms.checkpoints
    times = counted.times
    makers = counted.makers
    found = findings(counted, around) if now > counted.expected.slot.due else [None] * len(checkpoints)

    def judge(index: int, checkpoint: str) -> RoundPoint:
        name = names[checkpoint]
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
                visit_proof=maker.proof if maker and maker.how != "device" else "device",
                time_uncertain=bool(maker and maker.time_uncertain),
                far_metres=maker.far_metres if maker else None,
            )
        if (finding := found[index]) is None:
            return RoundPoint(
                checkpoint=checkpoint,
                name=name,
                verdict=None,
                mute=around.mute_when_due(checkpoint),
                earlier_mute=around.earlier_mute(checkpoint),
            )
        return RoundPoint(
            checkpoint=checkpoint,
            name=name,
            verdict=finding.verdict,
            proof=finding.proof,
            blind=finding.sight.blind,
            doubtful=finding.sight.doubtful,
            mute=finding.mute,
            earlier_mute=around.earlier_mute(checkpoint),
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
    """The time between the visits at its nearest visited neighbours, if it has one on each side."""
    before = next((at for at in reversed(times[:index]) if at is not None), None)
    after = next((at for at in times[index + 1 :] if at is not None), None)
    # With no time between them, nothing was watched between them.
    if before is None or after is None or before == after:
        return None
    return (min(before, after), max(before, after))


def _could_not_have_been_walked_unseen(sights: list[Sight], shortest: int | None) -> bool:
    """Whether all the unwatched time was too short for a round, so that a reboot hides no missed one."""
    if shortest is None:
        return False
    edges = [edge for sight in sights for span in _unwatched(sight) for edge in span]
    return max(edges, default=0) - min(edges, default=0) < shortest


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
            later("That round can still be walked in time; mute its route, or excuse it once it is due"), 409
        )
    if round.verdict == "done":
        raise Refusal(later("That round was done, so it needs no excuse"), 409)
    return not is_a_double_tap(given, round.excuses)


def round_needs_taking_back(round: Round) -> bool:
    """Whether an excuse stands. It refuses if there never was one, but not after the first tap of two."""
    if round.excuses:
        return round.excuse is not None
    if round.verdict == "excused":
        raise Refusal(later("That round is excused by a mute, which cannot be taken back"), 409)
    raise Refusal(later("Nobody has excused that round, so there is nothing to take back"), 409)
