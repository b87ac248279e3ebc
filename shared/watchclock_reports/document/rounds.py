"""The annex's rounds: each route's counts, the grids, and the evidence for those that were not done."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfo

from watchclock_reports import round_words
from watchclock_reports.round_evidence import round_evidence
from watchclock_reports.round_words import CellClass
from watchclock_reports.words import from_to, on_duty, reasons
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.reports.rounds import GridRound, RouteFigures
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.features.rounds.words import FLAG_WORDS, say_points_visited
from watchclock_shared.text.counts import say_out_of
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, with_stop

from .parts import (
    Column,
    Line,
    Link,
    Row,
    Section,
    captioned,
    count_cell,
    evidence_cell,
    page_at,
    verdict_line,
)


def to_rounds(route: str | None, section: str, **query: str) -> Link:
    """A link to the rounds behind a count. A client cannot open History, and gets that section."""
    return Link("/history/rounds", section, query | ({"route": route} if route else {}))


def flag_lines(figures: RouteFigures, route: str | None) -> list[Line]:
    counts = {flag: getattr(figures, flag) for flag in FLAG_WORDS}
    return [
        Line(
            say_counted(
                "{count} was walked {flag}", "{count} were walked {flag}", count, flag=FLAG_WORDS[flag]
            ),
            "small",
            to_rounds(route, "routes", flag=flag),
        )
        for flag, count in counts.items()
        if count
    ]


def routes(report: Report) -> Section[RouteFigures]:
    def row(figures: RouteFigures) -> Row:
        route = figures.route or None
        own_report = Link(section="routes", query={"route": route}) if route and not report.route else None
        points = figures.points
        return Row(
            [
                [Line(isolated(figures.name), link=own_report), *flag_lines(figures, route)],
                [
                    Line(
                        say_out_of(figures.done, figures.rounds),
                        link=to_rounds(route, "routes", verdict="done"),
                    )
                ],
                count_cell(figures.missed, "alarm", to_rounds(route, "not-done", verdict="missed")),
                count_cell(figures.unverified, link=to_rounds(route, "not-done", verdict="unverified")),
                count_cell(figures.excused, link=to_rounds(route, "not-done", verdict="excused")),
                [Line(say_out_of(points.visited, points.expected))],
            ]
        )

    total = report.routes_total
    counts = {
        say("Rounds done"): 32,
        say("Missed"): 17,
        say("Cannot tell"): 19,
        say("Excused"): 17,
        say("Points visited"): 39,
    }
    return Section(
        name="routes",
        title=say("Routes"),
        about=[
            *([with_stop(round_words.headline(total)), *round_words.working(total, report)] if total else []),
            round_words.grids_left_out(report),
        ],
        columns=[
            Column(say("Route")),
            *(Column(title, width, is_number=True) for title, width in counts.items()),
        ],
        items=report.routes,
        row=row,
        total=row(total) if total and len(report.routes) > 1 else None,
        is_a_log=False,
        most_printed=len(report.routes),
    )


def not_done(report: Report) -> Section[Round]:
    zone = ZoneInfo(report.timezone)

    def row(round: Round) -> Row:
        times = from_to(round.opens_at, round.due_at, zone)
        visited = say_points_visited(round.visited, len(round.points))
        evidence = [*on_duty(round), *round_evidence(round, zone)]
        cells = [
            captioned(isolated(round.name), times, visited, link=page_at(f"/rounds/{round.id}")),
            [verdict_line(round.verdict)],
            evidence_cell(reasons(round, zone), evidence),
        ]
        return Row(cells, round)

    return Section(
        name="not-done",
        title=say("Rounds not done"),
        about=[round_words.not_done_left_out(report)],
        columns=[Column(say("Route and round"), 50), Column(say("Verdict"), 22), Column(say("Evidence"))],
        items=report.rounds_not_done,
        row=row,
    )


@dataclass(frozen=True, slots=True)
class GridRow:
    times: Line
    verdict: Line
    notes: str  # its flags, and who walked it if one person did
    details: str
    cells: list[CellClass]
    visits: list[str]  # the time in each cell


def grids(report: Report) -> Iterator[Section[GridRound]]:
    figures = {route.route: route for route in report.routes}
    for grid in report.grids:
        yield Section(
            name=f"grid-{grid.route}",
            title=isolated(grid.name),
            kind="grid",
            about=[with_stop(round_words.headline(figures[grid.route])), round_words.rounds_left_out(grid)],
            columns=[Column(isolated(point.name)) for point in grid.points],
            legend={str(kind): words for kind, words in round_words.legend(grid).items()},
            items=grid.rounds,
            row=partial(_grid_row, ZoneInfo(report.timezone)),
            most_printed=len(grid.rounds),
        )


def _grid_row(zone: ZoneInfo, round: GridRound) -> GridRow:
    drawn = round_words.drawn_cells(round, zone)
    walker = round_words.sole_walker(round)
    details = [round_words.who_walked(round, zone)]
    if round.on_duty != [walker]:
        details += on_duty(round)
    if round.verdict in ("done", None):
        details += reasons(round, zone)  # those of the others are under "Rounds not done"
    return GridRow(
        times=Line(
            round_words.round_times(round.opens_at, round.due_at, zone), link=page_at(f"/rounds/{round.id}")
        ),
        verdict=verdict_line(round.verdict),
        notes=commas(round_words.round_notes(round), walker and say("by {name}", name=isolated(walker))),
        details=" ".join(filter(None, details)),
        cells=[kind for kind, _ in drawn],
        visits=[time for _, time in drawn],
    )
