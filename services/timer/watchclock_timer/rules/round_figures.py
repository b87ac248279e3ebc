"""The report's counts of rounds, and of the points that they asked for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from watchclock_shared.features.reports.rounds import Cell, PointCounts, RoundsWhileOff, RouteFigures
from watchclock_shared.features.rounds.messages import Round, RoundPoint, RoundVerdict
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.time.spans import Span
from watchclock_shared.time.timetable import Slot

from .round_counts import Count, Counted
from .round_verdicts import points_while_off, round_verdict
from .routes import Expected


@dataclass(frozen=True, slots=True)
class Outcome:
    """As much of a judged round as the counts and the grid need."""

    counted: Counted
    verdict: RoundVerdict | None
    first_verdict: RoundVerdict | None
    cells: tuple[Cell, ...]  # for each of the round's checkpoints, in their order

    @staticmethod
    def of_done(counted: Counted) -> "Outcome":
        visited: tuple[Cell] = ("visited",)
        return Outcome(counted, "done", "done", visited * len(counted.count.times))

    @staticmethod
    def of_skipped(expected: Expected, mutes: Iterable[Mute]) -> "Outcome":
        cells = points_while_off(expected, mutes)
        verdict = round_verdict(cells)
        return Outcome(Counted(expected, Count((None,) * len(cells))), verdict, verdict, cells)

    @staticmethod
    def of(counted: Counted, round: Round) -> "Outcome":
        cells = tuple(_cell(round, point) for point in round.points)
        return Outcome(counted, round.verdict, round.first_verdict, cells)


def counts_by_checkpoint(outcomes: Iterable[Outcome]) -> dict[str, PointCounts]:
    # Nearly all rounds turn out alike, so each pattern is gone through only once.
    patterns = Counter(
        (each.counted.expected.terms.checkpoints, each.cells) for each in outcomes if each.verdict
    )
    cells_at: dict[str, Counter[Cell]] = defaultdict(Counter)
    for (checkpoints, cells), times in patterns.items():
        for checkpoint, cell in zip(checkpoints, cells, strict=True):
            cells_at[checkpoint][cell] += times
    return {
        checkpoint: PointCounts(
            expected=seen.total(),
            visited=seen["visited"],
            missed=seen["missed"],
            unverified=seen["unverified"],
            excused=seen["excused"],
        )
        for checkpoint, seen in cells_at.items()
    }


def route_figures(route: str, name: str, outcomes: Sequence[Outcome], points: PointCounts) -> RouteFigures:
    verdicts = Counter(each.verdict for each in outcomes)
    flags = Counter(flag for each in outcomes for flag in each.counted.count.flags)
    return RouteFigures(
        route=route,
        name=name,
        rounds=len(outcomes) - verdicts[None],
        done=verdicts["done"],
        missed=verdicts["missed"],
        unverified=verdicts["unverified"],
        excused=verdicts["excused"],
        open=verdicts[None],
        points=points,
        late=flags["late"],
        too_fast=flags["too_fast"],
        out_of_order=flags["out_of_order"],
    )


def rounds_while_off(skipped: Iterable[Slot], outages: Iterable[Span]) -> list[RoundsWhileOff]:
    """One line for each outage that holds any of those rounds, whatever their routes."""
    slots = list(skipped)
    inside_each = ([each for each in slots if off < each.due <= back] for off, back in sorted(outages))
    return [
        RoundsWhileOff(min(each.opens for each in inside), max(each.due for each in inside), len(inside))
        for inside in inside_each
        if inside
    ]


def total_of_routes(rows: Sequence[RouteFigures]) -> RouteFigures:
    return RouteFigures(
        route="",
        name="All routes",
        rounds=sum(row.rounds for row in rows),
        done=sum(row.done for row in rows),
        missed=sum(row.missed for row in rows),
        unverified=sum(row.unverified for row in rows),
        excused=sum(row.excused for row in rows),
        open=sum(row.open for row in rows),
        points=total_of_points([row.points for row in rows]),
        late=sum(row.late for row in rows),
        too_fast=sum(row.too_fast for row in rows),
        out_of_order=sum(row.out_of_order for row in rows),
    )


def total_of_points(rows: Sequence[PointCounts]) -> PointCounts:
    return PointCounts(
        expected=sum(row.expected for row in rows),
        visited=sum(row.visited for row in rows),
        missed=sum(row.missed for row in rows),
        unverified=sum(row.unverified for row in rows),
        excused=sum(row.excused for row in rows),
    )


def _cell(round: Round, point: RoundPoint) -> Cell:
    if round.verdict == "excused" and point.verdict != "visited":
        return "excused"
    return point.verdict or "open"
