"""The report's counts of rounds, its grids of rounds against points, and what it keeps of a large site."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from itertools import accumulate

from watchclock_shared.features.reports.rounds import (
    Cell,
    Grid,
    GridPoint,
    GridRound,
    PointCounts,
    RoundsWhileOff,
    RouteFigures,
)
from watchclock_shared.features.rounds.messages import GRAVEST_FIRST, RoundVerdict
from watchclock_shared.text.language import say
from watchclock_shared.time.instants import local
from watchclock_shared.time.spans import Span
from watchclock_shared.time.timetable import Slot
from watchclock_timer.features.rounds.rules.outcomes import Outcome

MOST_GRIDS = 20
MOST_CELLS = 40_000  # a month of hourly rounds of 50 points fits
MOST_NOT_DONE = 500
MOST_POINTS_NOT_DONE = 10_000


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


def note_days(days: dict[str, RoundVerdict], outcomes: Iterable[Outcome], zone: tzinfo) -> None:
    """Brings the gravest verdict of each date up to date with those rounds."""
    for opens, verdict in {(each.counted.expected.slot.opens, each.verdict) for each in outcomes}:
        if verdict:
            day = local(opens, zone).date().isoformat()
            days[day] = min(verdict, days.get(day, "done"), key=GRAVEST_FIRST.index)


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
        name=say("All routes"),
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


@dataclass(frozen=True)
class RoutePeriod:
    """What happened on one route during a report's period."""

    figures: RouteFigures
    outcomes: list[Outcome]  # oldest first

    @cached_property
    def checkpoints(self) -> list[str]:
        """Its points in the order of its latest round, and then those that had left the route by then."""
        lists = dict.fromkeys(each.counted.expected.terms.checkpoints for each in reversed(self.outcomes))
        return list(dict.fromkeys(name for checkpoints in lists for name in checkpoints))


def worst_routes(routes: Iterable[RoutePeriod]) -> list[RoutePeriod]:
    """Those that may get a grid, worst first."""
    return sorted(routes, key=_rank)[:MOST_GRIDS]


def grids_that_fit(worst_first: Iterable[RoutePeriod], name_of: Callable[[str], str]) -> list[Grid]:
    """The grids that there is room for.

    The worst route's may be cut short; the others are whole or absent.
    """
    grids: list[Grid] = []
    room = MOST_CELLS
    for route in worst_first:
        rows = max(room, 0) // len(route.checkpoints)
        if not grids or rows >= len(route.outcomes):
            grids.append(grid_of(route, name_of, left_out=max(len(route.outcomes) - rows, 0)))
            room -= len(route.outcomes) * len(route.checkpoints)
    return grids


def grid_of(route: RoutePeriod, name_of: Callable[[str], str], left_out: int = 0) -> Grid:
    return Grid(
        route=route.figures.route,
        name=route.figures.name,
        points=[GridPoint(checkpoint, name_of(checkpoint)) for checkpoint in route.checkpoints],
        rounds=[_row(outcome, route.checkpoints) for outcome in route.outcomes[left_out:]],
        left_out=left_out,
    )


def worst_rounds(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """As many undone rounds as may be listed: the gravest first, and of those the latest."""
    not_done = (each for each in outcomes if each.verdict not in ("done", None))
    gravest = sorted(
        not_done, key=lambda each: (GRAVEST_FIRST.index(each.verdict), -each.counted.expected.slot.due)
    )
    points = accumulate(len(each.cells) for each in gravest[:MOST_NOT_DONE])
    return [each for each, so_far in zip(gravest, points, strict=False) if so_far <= MOST_POINTS_NOT_DONE]


def _rank(route: RoutePeriod) -> tuple[int, int, int]:
    figures = route.figures
    return (-figures.missed, -figures.unverified, -(figures.late + figures.too_fast + figures.out_of_order))


def _row(outcome: Outcome, columns: Sequence[str]) -> GridRound:
    expected = outcome.counted.expected
    cells = dict(zip(expected.terms.checkpoints, outcome.cells, strict=True))
    times = outcome.counted.times
    makers = outcome.counted.makers
    names = {checkpoint: maker.name for checkpoint, maker in makers.items()}
    sent_late = outcome.counted.count.arrived_late
    return GridRound(
        id=expected.id,
        opens_at=expected.slot.opens,
        due_at=expected.slot.due,
        verdict=outcome.verdict,
        first_verdict=outcome.first_verdict,
        flags=list(outcome.counted.count.flags),
        cells=[cells.get(checkpoint, "absent") for checkpoint in columns],
        visited_at=[times.get(checkpoint) for checkpoint in columns],
        by=[names.get(checkpoint) for checkpoint in columns] if names or sent_late else [],
        received_at=[sent_late.get(checkpoint) for checkpoint in columns] if names or sent_late else [],
        time_uncertain=[name for name, maker in makers.items() if maker.time_uncertain],
    )
