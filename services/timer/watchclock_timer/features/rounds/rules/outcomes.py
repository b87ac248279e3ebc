"""How a round turned out, without its evidence, for whatever goes through thousands of them."""

from collections.abc import Iterable
from dataclasses import dataclass

from watchclock_shared.features.reports.rounds import Cell
from watchclock_shared.features.rounds.messages import PointVerdict, Round, RoundPoint, RoundVerdict
from watchclock_shared.messages.evidence import Mute

from .counts import Count, Counted
from .timetable import Expected
from .verdicts import points_while_off, round_verdict


@dataclass(frozen=True, slots=True)
class Outcome:
    """As much of a judged round as counting it and drawing it need."""

    counted: Counted
    verdict: RoundVerdict | None
    first_verdict: RoundVerdict | None
    cells: tuple[Cell, ...]  # for each of the round's checkpoints, in their order

    @staticmethod
    def of_done(counted: Counted) -> "Outcome":
        visited: tuple[Cell] = ("visited",)
        return Outcome(counted, "done", "done", visited * len(counted.count.times))

    @staticmethod
    def of_points(counted: Counted, verdicts: tuple[PointVerdict, ...]) -> "Outcome":
        """The outcome of a round that has fallen due, and that nobody has excused."""
        verdict = round_verdict(verdicts)
        return Outcome(counted, verdict, verdict, verdicts)

    @staticmethod
    def of_skipped(expected: Expected, mutes: Iterable[Mute]) -> "Outcome":
        verdicts = points_while_off(expected, mutes)
        return Outcome.of_points(Counted(expected, Count((None,) * len(verdicts))), verdicts)

    @staticmethod
    def of(counted: Counted, round: Round) -> "Outcome":
        cells = tuple(_cell(round, point) for point in round.points)
        return Outcome(counted, round.verdict, round.first_verdict, cells)


def _cell(round: Round, point: RoundPoint) -> Cell:
    if round.verdict == "excused" and point.verdict != "visited":
        return "excused"
    return point.verdict or "open"
