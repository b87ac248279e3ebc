"""Why one round has its verdict and its flags, the same on its page and in the PDF."""

from collections import Counter, defaultdict
from datetime import tzinfo

from watchclock_shared.features.checkpoints.words import (
    PROOF_WORDS,
    TIME_UNCERTAIN,
    VISIT_WORDS,
    say_it_was_sent,
    was_sent_late,
)
from watchclock_shared.features.location.words import say_far
from watchclock_shared.features.rounds.messages import Flag, Round, RoundPoint, route_in
from watchclock_shared.features.rounds.words import POINT_WORDS, ROUND_WORDS
from watchclock_shared.text.counts import say_number, say_some
from watchclock_shared.text.language import Labels, later, say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, headed, spaced, with_aside, with_stop
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import SECOND

from .words import lateness, say_excuse, say_mute, say_unwatched, some_time, when

_MOST_NAMED = 20
# By whether it is the whole route that is muted, and whether the round has fallen due.
_MUTED = Labels(
    {
        (True, True): later("The route was muted when the round fell due."),
        (True, False): later("The route is muted when the round falls due."),
        (False, True): later("The checkpoint was muted when the round fell due."),
        (False, False): later("The checkpoint is muted when the round falls due."),
    }
)


def round_evidence(round: Round, zone: tzinfo) -> list[str]:
    """All but the visits. Points with the same story are told together, so a skipped round is one line."""
    alike: dict[tuple[str, str], list[RoundPoint]] = defaultdict(list)
    for point in round.points:
        if point.verdict != "visited":
            alike[POINT_WORDS[point.verdict], " ".join(point_evidence(round, point, zone))].append(point)
    sentences = [
        spaced(with_stop(headed(verdict, _names(round, points))), why)
        for (verdict, why), points in alike.items()
    ]
    return [*sentences, *walkers(round), *flags(round), *excuses(round, zone)]


def walkers(round: Round) -> list[str]:
    """Who visited how many of its points. It says nothing of who should have visited the rest."""
    counts = Counter(point.by for point in round.points if point.verdict == "visited")
    unnamed = counts.pop(None, 0)
    if not counts:
        return []
    shares = [
        say("{count} by {name}", count=count, name=isolated(name or ""))
        for name, count in counts.most_common()
    ]
    if unnamed:
        shares.append(say("{count} with no name", count=unnamed))
    return [say("Points visited: {counts}.", counts=commas(*shares))]


def point_evidence(round: Round, point: RoundPoint, zone: tzinfo) -> list[str]:
    if point.visited_at is not None:
        return _visit(round, point, point.visited_at, zone)
    if point.mute:
        is_route = route_in(point.mute.checkpoint) is not None
        return [_MUTED[is_route, point.verdict is not None], say_mute(point.mute, zone)]
    too_short = []
    if point.earlier_mute:
        too_short = [
            say_mute(point.earlier_mute, zone),
            say("A mute that ends before the round is due excuses nothing."),
        ]
    if point.verdict is None:
        return too_short
    return [
        _why_not_visited(round, point, zone),
        *too_short,
        *say_unwatched(point.blind, point.doubtful, zone),
    ]


def flags(round: Round) -> list[str]:
    return [*(_flag(round, flag) for flag in round.flags), *sent_late(round)]


def sent_late(round: Round) -> list[str]:
    """Says how many of its visits have only their sender's word for their time, if any do."""
    uncertain = sum(point.time_uncertain for point in round.points)
    late = sum(was_sent_late(point.visited_at or 0, point.received_at) for point in round.points)
    counts = [(late, say("Visits that arrived late")), (uncertain, say("Visits of uncertain time"))]
    return [with_stop(headed(what, say_number(count))) for count, what in counts if count]


def excuses(round: Round, zone: tzinfo) -> list[str]:
    """Every one that it was given, oldest first, and what came of them."""
    sentences = [say_excuse(each, zone) for each in round.excuses]
    if round.excuse and round.verdict == "done":
        sentences.append(say("It turned out to have been done, so it needs no excuse."))
    elif round.excuse:
        sentences.append(say("The first verdict was “{verdict}”.", verdict=ROUND_WORDS[round.first_verdict]))
    return sentences


def _visit(round: Round, point: RoundPoint, at: int, zone: tzinfo) -> list[str]:
    sentences = []
    if at > round.due_at:
        sentences.append(
            say("Reached {duration} after the round was due.", duration=some_time(at - round.due_at))
        )
    if point.visit_proof in PROOF_WORDS:
        sentences.append(say("Scanned {how}.", how=PROOF_WORDS[point.visit_proof]))
    if point.far_metres:
        sentences.append(say_far(point.far_metres))
    if point.time_uncertain:
        sentences.append(say(TIME_UNCERTAIN))
    if point.received_at and was_sent_late(at, point.received_at):
        sentences.append(
            say(
                "The {visit} of {time} arrived late, at {arrived}. It counts by when it happened.",
                visit=VISIT_WORDS[point.how or "device"],
                time=when(at, zone),
                arrived=when(point.received_at, zone, beside=at),
            )
        )
    if point.sent_by:
        sentences.append(say_it_was_sent(point.sent_by))
    return sentences


def _why_not_visited(round: Round, point: RoundPoint, zone: tzinfo) -> str:
    match point.proof:
        case "watched":
            return say("Watched for the whole round, and no visit counted for it.")
        case "neighbours":
            before, after = (_visited(each, zone) for each in _neighbours(round, point))
            return say(
                "Never blind, and watched between the visits on either side: {before} and {after}.",
                before=before,
                after=after,
            )
        case "too_brief":
            return say(
                "No point was visited, and all the time that was not watched lies within less than the "
                "{duration} that the round takes, so nobody could have walked it unseen.",
                duration=_shortest(round),
            )
        case None:
            return say("Not watched for the whole round, so a visit may have gone unrecorded.")


def _neighbours(round: Round, point: RoundPoint) -> tuple[RoundPoint, RoundPoint]:
    index = round.points.index(point)
    before = next(each for each in reversed(round.points[:index]) if each.verdict == "visited")
    after = next(each for each in round.points[index + 1 :] if each.verdict == "visited")
    return before, after


def _visited(point: RoundPoint, zone: tzinfo) -> str:
    assert point.visited_at is not None
    at = point.visited_at
    said = say("{place} at {time}", place=isolated(point.name), time=when(at, zone, beside=at))
    return with_aside(
        spaced(said, point.by and say("by {name}", name=isolated(point.by))),
        commas(*lateness(at, point.received_at, point.time_uncertain, zone)),
    )


def _flag(round: Round, flag: Flag) -> str:
    times = [point.visited_at for point in round.points if point.visited_at is not None]
    match flag:
        case "late":
            return say(
                "Late: its last visit was {duration} after it was due.",
                duration=some_time(max(times) - round.due_at),
            )
        case "too_fast":
            return say(
                "Too fast: {duration} from the first visit to the last, "
                "though nobody could walk it in under {shortest}.",
                duration=some_time(max(times) - min(times)),
                shortest=_shortest(round),
            )
        case "out_of_order":
            return say("Out of order: the points were not visited in the order that the route asks for.")


def _names(round: Round, points: list[RoundPoint]) -> str:
    if len(points) == len(round.points) > 1:
        return say_counted("all {count} point", "all {count} points", len(points))
    return say_some([isolated(point.name) for point in points[:_MOST_NAMED]], _MOST_NAMED, len(points))


def _shortest(round: Round) -> str:
    return say_duration((round.shortest_seconds or 0) * SECOND)
