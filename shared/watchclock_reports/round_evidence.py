"""Why one round has its verdict and its flags, the same on its page and in the PDF."""

from collections import Counter, defaultdict
from datetime import tzinfo

from watchclock_shared.features.checkpoints.words import (
    PROOF_WORDS,
    TIME_UNCERTAIN,
    VISIT_WORDS,
    say_sender,
    was_sent_late,
)
from watchclock_shared.features.location.words import say_far
from watchclock_shared.features.rounds.messages import Flag, Round, RoundPoint, route_in
from watchclock_shared.features.rounds.words import POINT_WORDS, ROUND_WORDS
from watchclock_shared.text.counts import say_some
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import SECOND

from .words import lateness, say_excuse, say_mute, say_stretches, when

_MOST_NAMED = 20


def round_evidence(round: Round, zone: tzinfo) -> list[str]:
    """All but the visits. Points with the same story are told together, so a skipped round is one line."""
    alike: dict[tuple[str, str], list[RoundPoint]] = defaultdict(list)
    for point in round.points:
        if point.verdict != "visited":
            alike[POINT_WORDS[point.verdict], " ".join(point_evidence(round, point, zone))].append(point)
    sentences = [f"{verdict}: {_names(round, points)}. {why}" for (verdict, why), points in alike.items()]
    return [*sentences, *walkers(round), *flags(round), *excuses(round, zone)]


def walkers(round: Round) -> list[str]:
    """Who visited how many of its points. It says nothing of who should have visited the rest."""
    counts = Counter(point.by for point in round.points if point.verdict == "visited")
    unnamed = counts.pop(None, 0)
    if not counts:
        return []
    shares = [f"{count:,} by {isolated(name or '')}" for name, count in counts.most_common()]
    if unnamed:
        shares.append(f"{unnamed:,} with no name")
    return [f"Points visited: {', '.join(shares)}."]


def point_evidence(round: Round, point: RoundPoint, zone: tzinfo) -> list[str]:
    if point.visited_at is not None:
        return _visit(round, point, point.visited_at, zone)
    if point.mute:
        what = "The route" if route_in(point.mute.checkpoint) else "The checkpoint"
        muted = "was muted when the round fell due" if point.verdict else "is muted when the round falls due"
        return [f"{what} {muted}.", say_mute(point.mute, zone)]
    too_short = []
    if point.earlier_mute:
        too_short = [
            say_mute(point.earlier_mute, zone),
            "A mute that ends before the round is due excuses nothing.",
        ]
    if point.verdict is None:
        return too_short
    return [
        _why_not_visited(round, point, zone),
        *too_short,
        *say_stretches("Blind", point.blind, zone),
        *say_stretches("Doubtful", point.doubtful, zone),
    ]


def flags(round: Round) -> list[str]:
    return [*(_flag(round, flag) for flag in round.flags), *sent_late(round)]


def sent_late(round: Round) -> list[str]:
    """Says how many of its visits have only their sender's word for their time, if any do."""
    uncertain = sum(point.time_uncertain for point in round.points)
    late = sum(was_sent_late(point.visited_at or 0, point.received_at) for point in round.points)
    counts = [(late, "Visits that arrived late"), (uncertain, "Visits of uncertain time")]
    return [f"{what}: {count:,}." for count, what in counts if count]


def excuses(round: Round, zone: tzinfo) -> list[str]:
    """Every one that it was given, oldest first, and what came of them."""
    sentences = [say_excuse(each, zone) for each in round.excuses]
    if round.excuse and round.verdict == "done":
        sentences.append("It turned out to have been done, so it needs no excuse.")
    elif round.excuse:
        sentences.append(f"The first verdict was “{ROUND_WORDS[round.first_verdict]}”.")
    return sentences


def _visit(round: Round, point: RoundPoint, at: int, zone: tzinfo) -> list[str]:
    sentences = []
    if at > round.due_at:
        sentences.append(f"Reached {_length(at - round.due_at)} after the round was due.")
    if point.visit_proof in PROOF_WORDS:
        sentences.append(f"Scanned {PROOF_WORDS[point.visit_proof]}.")
    if point.far_metres:
        sentences.append(say_far(point.far_metres))
    if point.time_uncertain:
        sentences.append(TIME_UNCERTAIN)
    if point.received_at and was_sent_late(at, point.received_at):
        sentences.append(
            f"The {VISIT_WORDS[point.how or 'device']} of {when(at, zone)} arrived late, "
            f"at {when(point.received_at, zone, beside=at)}. It counts by when it happened."
        )
    if point.sent_by:
        sentences.append(f"It was {say_sender(isolated(point.sent_by))}.")
    return sentences


def _why_not_visited(round: Round, point: RoundPoint, zone: tzinfo) -> str:
    match point.proof:
        case "watched":
            return "Watched for the whole round, and no visit counted for it."
        case "neighbours":
            before, after = (_visited(each, zone) for each in _neighbours(round, point))
            return f"Never blind, and watched between the visits on either side: {before} and {after}."
        case "too_brief":
            return (
                "No point was visited, and all the time that was not watched lies within less than the "
                f"{_shortest(round)} that the round takes, so nobody could have walked it unseen."
            )
        case None:
            return "Not watched for the whole round, so a visit may have gone unrecorded."


def _neighbours(round: Round, point: RoundPoint) -> tuple[RoundPoint, RoundPoint]:
    index = round.points.index(point)
    before = next(each for each in reversed(round.points[:index]) if each.verdict == "visited")
    after = next(each for each in round.points[index + 1 :] if each.verdict == "visited")
    return before, after


def _visited(point: RoundPoint, zone: tzinfo) -> str:
    assert point.visited_at is not None
    at = point.visited_at
    said = f"{isolated(point.name)} at {when(at, zone, beside=at)}"
    if point.by:
        said += f" by {isolated(point.by)}"
    if notes := lateness(at, point.received_at, point.time_uncertain, zone):
        said += f" ({', '.join(notes)})"
    return said


def _flag(round: Round, flag: Flag) -> str:
    times = [point.visited_at for point in round.points if point.visited_at is not None]
    match flag:
        case "late":
            return f"Late: its last visit was {_length(max(times) - round.due_at)} after it was due."
        case "too_fast":
            return (
                f"Too fast: {_length(max(times) - min(times))} from the first visit to the last, "
                f"though nobody could walk it in under {_shortest(round)}."
            )
        case "out_of_order":
            return "Out of order: the points were not visited in the order that the route asks for."


def _names(round: Round, points: list[RoundPoint]) -> str:
    if len(points) == len(round.points) > 1:
        return f"all {len(points):,} points"
    return say_some([isolated(point.name) for point in points[:_MOST_NAMED]], _MOST_NAMED, len(points))


def _shortest(round: Round) -> str:
    return say_duration((round.shortest_seconds or 0) * SECOND)


def _length(duration: int) -> str:
    return say_duration(duration) if duration >= SECOND else "under 1 s"
