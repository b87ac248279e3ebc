"""Gathers the rounds for the patrol report."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.rounds import Grid, PointCounts, RoundsWhileOff, RouteFigures
from watchclock_shared.features.rounds.messages import Round, RoundVerdict
from watchclock_shared.text.language import say
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.people.joining import joined_names
from watchclock_timer.features.reports.rules.guards import with_joined_makers
from watchclock_timer.features.reports.rules.rounds import (
    RoutePeriod,
    counts_by_checkpoint,
    grid_of,
    grids_that_fit,
    note_days,
    rounds_while_off,
    route_figures,
    total_of_points,
    worst_rounds,
    worst_routes,
)
from watchclock_timer.features.rounds.outcomes import outcomes_of
from watchclock_timer.features.rounds.queries import (
    counted_rounds,
    judged_round,
    known_route,
    place_of,
    reader_of,
)
from watchclock_timer.features.rounds.rules.outcomes import Outcome
from watchclock_timer.features.rounds.rules.timetable import Expected, RouteTerms
from watchclock_timer.features.rounds.store import Plans, RoundStore

MOST_ROUNDS = 150_000
MOST_CELLS_OF_WHOLE_GRIDS = 1_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportedRounds:
    routes: list[RouteFigures]
    by_checkpoint: dict[str, PointCounts]
    grids: list[Grid]
    with_no_grid: int
    not_done: list[Round]
    while_off: list[RoundsWhileOff]
    days: dict[str, RoundVerdict]


def routes_during(snapshot: Snapshot, period: Span, only: str | None) -> dict[str, list[RouteTerms]]:
    """Each route's terms in the period. They are in the site file's order, then those that have left it."""
    plans = snapshot.ledger[Plans]
    if only is not None:
        return {only: _terms_during(snapshot, known_route(snapshot, only), period) or [plans[only].latest]}
    listed = [name for name in snapshot.site.route if name in plans.all]
    removed = sorted(plans.all.keys() - snapshot.site.route.keys())
    return {name: terms for name in [*listed, *removed] if (terms := _terms_during(snapshot, name, period))}


def reported_rounds(
    snapshot: Snapshot,
    period: Span,
    routes: dict[str, list[RouteTerms]],
    whole_grids: bool,
    show_to: Callable[[list[Outcome]], None],
) -> ReportedRounds:
    """Counts every route's rounds, and makes the grids.

    One route is read at a time, so that a large site fits memory, and whatever else needs every round is
    shown each route's in passing.
    """
    skipped = _skipped(snapshot, period, routes)
    _refuse_too_many(snapshot, period, routes, sum(map(len, skipped.values())), whole_grids)
    mutes = snapshot.ledger[MuteStore].during((period[0], FOREVER)) if any(skipped.values()) else []
    figures = []
    counts_at: dict[str, list[PointCounts]] = defaultdict(list)
    for_grids: list[RoutePeriod] = []
    with_rows = 0
    worst: list[Outcome] = []
    days: dict[str, RoundVerdict] = {}
    for route, terms in routes.items():
        listed = _outcomes(snapshot, period, route)
        show_to(listed)
        outcomes = [*listed, *(Outcome.of_skipped(each, mutes) for each in skipped[route])]
        note_days(days, outcomes, snapshot.site.zone)
        by_checkpoint = counts_by_checkpoint(outcomes)
        for checkpoint, counts in by_checkpoint.items():
            counts_at[checkpoint].append(counts)
        points = total_of_points(list(by_checkpoint.values()))
        figures.append(route_figures(route, terms[-1].name, outcomes, points))
        worst = worst_rounds([*worst, *listed])
        # A whole grid goes into a spreadsheet, whose rows must add up to the totals.
        if rows := sorted(outcomes, key=lambda each: place_of(each.counted)) if whole_grids else listed:
            for_grids.append(RoutePeriod(figures[-1], rows))
            with_rows += 1
        if not whole_grids:
            for_grids = worst_routes(for_grids)

    def name_of(checkpoint: str) -> str:
        _, end = period
        return snapshot.ledger[Schedules][checkpoint].terms_at(min(end - 1, snapshot.now)).name

    if whole_grids:
        grids = [grid_of(each, name_of) for each in for_grids]
    else:
        grids = sorted(grids_that_fit(for_grids, name_of), key=lambda grid: list(routes).index(grid.route))
    not_done = [judged_round(snapshot, each.counted) for each in worst]
    return ReportedRounds(
        routes=figures,
        by_checkpoint={checkpoint: total_of_points(counts) for checkpoint, counts in counts_at.items()},
        grids=grids,
        days=dict(sorted(days.items())),
        with_no_grid=with_rows - len(grids),
        not_done=sorted(not_done, key=lambda round: (round.due_at, round.route)),
        while_off=rounds_while_off(
            (each.slot for rounds in skipped.values() for each in rounds),
            snapshot.ledger.stretches.outages(period),
        ),
    )


def _skipped(snapshot: Snapshot, period: Span, routes: Iterable[str]) -> dict[str, list[Expected]]:
    """By route, the rounds of long outages. It stops once there are more than a report holds."""
    skipped: dict[str, list[Expected]] = {}
    room = MOST_ROUNDS + 1
    for route in routes:
        skipped[route] = list(islice(reader_of(snapshot, route).skipped(period), room))
        room -= len(skipped[route])
    return skipped


def _terms_during(snapshot: Snapshot, route: str, period: Span) -> list[RouteTerms]:
    start, end = period
    in_force = snapshot.ledger[Plans][route].in_force()
    return [
        terms for terms, (since, until) in in_force if since < end and until > start and not terms.removed
    ]


def _outcomes(snapshot: Snapshot, period: Span, route: str) -> list[Outcome]:
    rounds = counted_rounds(snapshot, period, [route])
    if joined := snapshot.once(joined_names):
        rounds = [with_joined_makers(each, joined) for each in rounds]
    return outcomes_of(snapshot.ledger, reader_of(snapshot, route), rounds, snapshot.now)


def _refuse_too_many(
    snapshot: Snapshot, period: Span, routes: dict[str, list[RouteTerms]], skipped: int, whole_grids: bool
) -> None:
    remedy = (
        say("choose one route or a shorter period") if len(routes) > 1 else say("choose a shorter period")
    )
    rounds = skipped + sum(snapshot.ledger[RoundStore].count_opening_in(period, route) for route in routes)
    if rounds > MOST_ROUNDS:
        many = say("over {most}", most=MOST_ROUNDS) if skipped > MOST_ROUNDS else rounds
        raise Refusal(
            say(
                "That period has {many} rounds, and a report holds {most}; {remedy}",
                many=many,
                most=MOST_ROUNDS,
                remedy=remedy,
            )
        )
    points = len({name for terms in routes.values() for each in terms for name in each.checkpoints})
    if whole_grids and rounds * points > MOST_CELLS_OF_WHOLE_GRIDS:
        raise Refusal(
            f"A grid of {rounds:,} rounds by {points:,} points is over the limit of "
            f"{MOST_CELLS_OF_WHOLE_GRIDS:,} cells; {remedy}"
        )
