"""The report's grids of rounds against points, and what it keeps of a site too large to show whole."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from watchclock_shared.features.reports.rounds import Grid, GridPoint, GridRound, RouteFigures
from watchclock_shared.features.rounds.messages import Round

from .round_figures import Outcome

MOST_GRIDS = 20
MOST_CELLS = 40_000  # a month of hourly rounds of 50 points fits
MOST_NOT_DONE = 500
MOST_POINTS_NOT_DONE = 10_000
_GRAVEST_FIRST = ("missed", "unverified", "excused")


@dataclass(frozen=True)
class RoutePeriod:
    """What happened on one route during a report's period."""

    figures: RouteFigures
    outcomes: list[Outcome]  # oldest first

    @cached_property
    def checkpoints(self) -> list[str]:
        """In the order of its latest round, and then those that had left the route by then."""
        lists = dict.fromkeys(each.counted.expected.terms.checkpoints for each in reversed(self.outcomes))
        return list(dict.fromkeys(name for checkpoints in lists for name in checkpoints))


def worst_routes(routes: Iterable[RoutePeriod]) -> list[RoutePeriod]:
    """Those that may get a grid, worst first."""
    return sorted(routes, key=_rank)[:MOST_GRIDS]


def grids_that_fit(worst_first: Iterable[RoutePeriod], name_of: Callable[[str], str]) -> list[Grid]:
    """The worst route has a grid even if that must be cut short. The others have a whole one or none."""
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


def worst_rounds(not_done: Iterable[Round]) -> list[Round]:
    """Chosen by verdict and then latest first, and listed in the order in which they fell due."""
    gravest = sorted(not_done, key=lambda round: (_GRAVEST_FIRST.index(round.verdict), -round.due_at))
    kept = []
    points = 0
    for round in gravest[:MOST_NOT_DONE]:
        points += len(round.points)
        if points > MOST_POINTS_NOT_DONE:
            break
        kept.append(round)
    return sorted(kept, key=lambda round: (round.due_at, round.route))


def _rank(route: RoutePeriod) -> tuple[int, int, int]:
    figures = route.figures
    return (-figures.missed, -figures.unverified, -(figures.late + figures.too_fast + figures.out_of_order))


def _row(outcome: Outcome, columns: Sequence[str]) -> GridRound:
    expected = outcome.counted.expected
    cells = dict(zip(expected.terms.checkpoints, outcome.cells, strict=True))
    times = outcome.counted.times
    names = {checkpoint: maker.name for checkpoint, maker in outcome.counted.makers.items()}
    sent_late = outcome.counted.sent_late
    return GridRound(
        id=expected.id,
        opens_at=expected.slot.opens,
        due_at=expected.slot.due,
        verdict=outcome.verdict,
        first_verdict=outcome.first_verdict,
        flags=list(outcome.counted.count.flags),
        cells=[cells.get(checkpoint, "absent") for checkpoint in columns],
        visited_at=[times.get(checkpoint) for checkpoint in columns],
        by=[names.get(checkpoint) for checkpoint in columns] if names else [],
        received_at=[sent_late.get(checkpoint) for checkpoint in columns] if names else [],
    )
