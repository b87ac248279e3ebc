"""The PDF's rounds: the headline, each route's counts, the grids, and the evidence for those not done."""

from dataclasses import dataclass
from datetime import tzinfo
from zoneinfo import ZoneInfo

from watchclock_reports import round_words
from watchclock_reports.round_evidence import round_evidence
from watchclock_reports.round_words import CellClass
from watchclock_reports.words import from_to, on_duty, reasons
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.reports.rounds import Grid, GridRound, RouteFigures
from watchclock_shared.features.rounds.messages import Round, RoundVerdict
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.text.names import isolated

from .lists import Listing

MOST_COLUMNS = 50
MOST_COLUMNS_WITH_TIMES = 16


@dataclass
class RouteRow:
    name: str
    rounds: str
    missed: str
    unverified: str
    excused: str
    points: str
    flags: str


@dataclass
class LegendEntry:
    kind: CellClass
    words: str


@dataclass
class GridRow:
    times: str
    verdict: RoundVerdict | None
    verdict_words: str
    notes: str
    who: str | None
    cells: list[CellClass]
    visits: list[str] | None
    """The time in each cell, if the cells are wide enough."""


@dataclass
class Column:
    number: str
    name: str


@dataclass
class GridSheet:
    """One page-wide part of a route's grid. A route with more points than fit across has several."""

    name: str
    headline: str
    columns: list[Column]
    legend: list[LegendEntry]
    rows: list[GridRow]
    left_out: str | None


@dataclass
class NotDoneRow:
    route: str
    times: str
    verdict: RoundVerdict | None
    verdict_words: str
    points: str
    reasons: list[str]
    evidence: list[str]


@dataclass
class Rounds:
    headline: str
    total: RouteRow
    working: list[str]
    how_counted: str
    routes: list[RouteRow]
    sheets: list[GridSheet]
    grids_left_out: str | None
    not_done: Listing[NotDoneRow]


def rounds_of(report: Report) -> Rounds | None:
    total = report.routes_total
    if total is None:
        return None
    zone = ZoneInfo(report.timezone)
    figures = {route.route: route for route in report.routes}
    return Rounds(
        headline=round_words.headline(total),
        total=_route_row(total),
        working=round_words.working(total, report),
        how_counted=round_words.HOW_COUNTED,
        routes=[_route_row(route) for route in report.routes],
        sheets=[sheet for grid in report.grids for sheet in _sheets(grid, figures[grid.route], zone)],
        grids_left_out=round_words.grids_left_out(report),
        not_done=Listing(
            [_not_done_row(round, zone) for round in report.rounds_not_done],
            left_out=round_words.not_done_left_out(report),
            if_empty=round_words.none_not_done(report),
        ),
    )


def _route_row(route: RouteFigures) -> RouteRow:
    return RouteRow(
        name=isolated(route.name),
        rounds=f"{route.done:,} of {route.rounds:,}",
        missed=f"{route.missed:,}",
        unverified=f"{route.unverified:,}",
        excused=f"{route.excused:,}",
        points=f"{route.points.visited:,} of {route.points.expected:,}",
        flags=round_words.flag_counts(route),
    )


def _sheets(grid: Grid, figures: RouteFigures, zone: tzinfo) -> list[GridSheet]:
    columns = [Column(str(number), isolated(point.name)) for number, point in enumerate(grid.points, 1)]
    parts = [slice(first, first + MOST_COLUMNS) for first in range(0, len(columns), MOST_COLUMNS)]
    return [
        GridSheet(
            name=isolated(grid.name),
            headline=round_words.headline(figures),
            columns=columns[part],
            legend=[LegendEntry(kind, words) for kind, words in round_words.legend(grid).items()],
            rows=[_grid_row(round, part, zone) for round in grid.rounds],
            left_out=round_words.rounds_left_out(grid),
        )
        for part in parts
    ]


def _grid_row(round: GridRound, part: slice, zone: tzinfo) -> GridRow:
    drawn = round_words.drawn_cells(round, zone)[part]
    who = [round_words.who_walked(round, zone), *on_duty(round)]
    if round.verdict in ("done", None):
        who += reasons(round, zone)  # those of the others are under "Rounds not done"
    return GridRow(
        times=round_words.round_times(round.opens_at, round.due_at, zone),
        verdict=round.verdict,
        verdict_words=ROUND_WORDS[round.verdict],
        notes=round_words.round_notes(round),
        who=" ".join(filter(None, who)) or None,
        cells=[kind for kind, _ in drawn],
        visits=[time for _, time in drawn] if len(drawn) <= MOST_COLUMNS_WITH_TIMES else None,
    )


def _not_done_row(round: Round, zone: tzinfo) -> NotDoneRow:
    return NotDoneRow(
        route=isolated(round.name),
        times=from_to(round.opens_at, round.due_at, zone),
        verdict=round.verdict,
        verdict_words=ROUND_WORDS[round.verdict],
        points=f"{round.visited:,} of {len(round.points):,} points",
        reasons=reasons(round, zone),
        evidence=[*on_duty(round), *round_evidence(round, zone)],
    )
