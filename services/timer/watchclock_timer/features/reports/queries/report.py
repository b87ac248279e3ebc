"""Gathers the facts for the patrol report."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features import CLIENTS_LOG_RULES
from watchclock_shared.features.book.messages import Entry, ReleasedEntry
from watchclock_shared.features.history.messages import AlertFilter, Filter, Outage
from watchclock_shared.features.reports.messages import FORMULA, AskReport, DailyActivity, Figures, Report
from watchclock_shared.features.reports.rounds import Grid, GridRound, RouteMute
from watchclock_shared.features.rounds.messages import route_in, route_key, route_of
from watchclock_shared.messages.alerts import Alert, for_reader
from watchclock_shared.messages.evidence import Excuse, Lapse, Mute
from watchclock_shared.messages.wire import decode
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import HOUR
from watchclock_shared.time.spans import Span, clip
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.engine.unwatched import BLIND_CAUSES
from watchclock_timer.features.book.queries import as_released
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.features.checkpoints.queries import judged_lapse
from watchclock_timer.features.checkpoints.rules.lapses import gaps_while_off
from watchclock_timer.features.checkpoints.rules.schedule import Schedule, Terms
from watchclock_timer.features.checkpoints.rules.sight import PHONES
from watchclock_timer.features.checkpoints.store.lapses import ExcuseStore
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.drills.queries import drills_due_in
from watchclock_timer.features.history.queries import any_depend_on_phones, device_name, search_for, tallies
from watchclock_timer.features.history.store import Timeline
from watchclock_timer.features.reports.rules.figures import (
    CheckpointPeriod,
    fell_due_in,
    figures,
    figures_without_threshold,
    heat_map,
    is_carried_into,
    making_up_the_total,
    total,
    unwatched_times,
)
from watchclock_timer.features.reports.rules.for_the_client import (
    alert_without_notes,
    clients_copy,
    logged_alert,
    time_on_duty,
    with_only_released_reasons,
)
from watchclock_timer.features.reports.rules.rounds import total_of_routes
from watchclock_timer.features.seals.store import SealStore
from watchclock_timer.features.shifts.queries import staffed_during
from watchclock_timer.features.shifts.store import ShiftStore

from .guards import GuardsInReport
from .rounds import reported_rounds, routes_during
from .scope import Scope, one_route, whole_site, without_setting_up

LONGEST_DAY = 25 * HOUR  # when the clocks go back
MOST_ALERTS = 500


def report(snapshot: Snapshot, ask: AskReport) -> Report:
    ledger = snapshot.ledger
    now = snapshot.now
    if ask.end <= ask.start:
        raise Refusal(later("The report must end after it starts"))
    if ask.end <= ledger.head.kept_since:
        raise Refusal(later("That period is older than the history that this site keeps"), 410)
    start = max(ask.start, ledger.head.kept_since)
    period = (start, ask.end)
    configured_at = min(
        (schedule.terms[0].since for schedule in snapshot.ledger[Schedules].all.values()), default=now
    )
    past = (max(start, configured_at), min(ask.end, now))

    routes = routes_during(snapshot, period, ask.route)
    guards = GuardsInReport(snapshot, ask, period)
    rounds = reported_rounds(snapshot, period, routes, ask.whole_grids, show_to=guards.see_rounds)
    if ask.route is None:
        scope = whole_site(snapshot, period, past)
    else:
        scope = one_route(snapshot, ask.route, routes[ask.route], period, past)
    scope = without_setting_up(snapshot, scope)

    lapses = [with_only_released_reasons(judged_lapse(snapshot, stored)) for stored in scope.lapses]
    points = list(_checkpoints(snapshot, scope, period, past, lapses))
    totalled = making_up_the_total(points, has_routes=bool(routes))
    totalled_ids = {point.checkpoint for point in totalled}
    rows = {
        point.checkpoint: figures(point, period, now, point.checkpoint in totalled_ids) for point in points
    }
    rows |= {row.checkpoint: row for row in _only_on_routes(snapshot, scope, period)}
    items = [
        replace(rows[name], on_rounds=rounds.by_checkpoint.get(name))
        for name in scope.schedules
        if name in rows
    ]
    has_no_compliance = bool(routes or points) and not totalled
    lapses.sort(key=lambda lapse: (lapse.due_at, lapse.checkpoint))
    mutes = [mute for mute in scope.evidence.mutes if mute.start < mute.end]
    outages = _outages(snapshot, scope, past, only_used=ask.route is not None)
    entries = released_entries(snapshot, period, scope, ask.route, guards.chosen_id)
    made = Report(
        site=snapshot.site.settings.label,
        timezone=snapshot.site.zone.key,
        start=start,
        end=ask.end,
        as_of=now,
        formula=FORMULA,
        total=total([item for item in items if item.in_total]),
        items=items,
        days=[] if has_no_compliance else heat_map(totalled, past, period, snapshot.site.zone, now),
        lapses=[lapse for lapse in lapses if fell_due_in(period, lapse)],
        carried_over=[lapse for lapse in lapses if is_carried_into(period, lapse, now)],
        withdrawals=list(map(alert_without_notes, scope.withdrawals)),
        mutes=[mute for mute in mutes if not route_in(mute.checkpoint)],
        outages=sorted(outages, key=lambda outage: outage.start),
        unwatched=unwatched_times(totalled),
        route=ask.route,
        routes=rounds.routes,
        routes_total=total_of_routes(rounds.routes) if routes else None,
        grids=[_completed(snapshot, grid) for grid in rounds.grids],
        routes_with_no_grid=rounds.with_no_grid,
        rounds_not_done=list(map(with_only_released_reasons, rounds.not_done)),
        rounds_while_off=rounds.while_off,
        route_mutes=list(_route_mutes(mutes)),
        entries=entries,
        daily=None if ask.guard else daily_activity(snapshot, period, ask.route, bool(entries)),
        round_days=rounds.days,
        began_at=ledger.head.began_at if start < ledger.head.began_at < ask.end else None,
        seal=ledger[SealStore].latest(),
        sealed_at_upgrade=next(
            (each for each in ledger[SealStore].of_kind("upgrade")[-1:] if start < each.end), None
        ),
        restores=[
            each
            for each in ledger[SealStore].of_kind("restore")
            if (each.lost_from or 0) < ask.end and start < (each.lost_to or 0)
        ],
    )
    if not (ask.guard or ask.route):
        made = replace(
            made,
            tallies=tallies(snapshot, period),
            staffed=staffed_during(snapshot, period),
            drills_not_answered=[
                each for each in drills_due_in(snapshot, period) if each.outcome in ("unanswered", "not_run")
            ],
        )
    made = guards.added_to(made, scope)
    return clients_copy(made) if ask.is_clients_copy else made


def _completed(snapshot: Snapshot, grid: Grid) -> Grid:
    """The grid with each round's released reasons, who was on duty, and who excused it."""

    def completed(round: GridRound) -> GridRound:
        if round.verdict == "excused":
            round = replace(round, excuse=_excuse(snapshot, grid, round))
        return with_only_released_reasons(snapshot.completed(round))

    return replace(grid, rounds=list(map(completed, grid.rounds)))


def _excuse(snapshot: Snapshot, grid: Grid, round: GridRound) -> Excuse | None:
    given = (each for each in snapshot.ledger[ExcuseStore].of_round(round.id) if each.taken_back_at is None)
    cells = zip(grid.points, round.cells, strict=True)
    muted = {route_key(grid.route), *(point.checkpoint for point, cell in cells if cell == "excused")}
    mutes = snapshot.ledger[MuteStore].during((round.due_at - 1, round.due_at + 1))
    by_mute = (
        Excuse(each.author, each.reason, each.start, each.author_id)
        for each in mutes
        if each.checkpoint in muted
    )
    return next(given, None) or next(by_mute, None)


def _checkpoints(
    snapshot: Snapshot, scope: Scope, period: Span, past: Span, lapses: list[Lapse]
) -> Iterator[CheckpointPeriod]:
    """Those that had a threshold in the period."""
    _, end = period
    outages = snapshot.ledger.stretches.outages(past)
    lapses_of: dict[str, list[Lapse]] = defaultdict(list)
    for lapse in lapses:
        lapses_of[lapse.checkpoint].append(lapse)
    for name, schedule in scope.schedules.items():
        terms = _terms(schedule, period, snapshot.now)
        if not terms.has_threshold:
            continue
        duty = schedule.on_duty(*past)
        visits = snapshot.ledger[VisitStore].times_during(name, period)
        existed = not terms.removed and terms.since < end
        own = schedule.while_listed(visits.own)
        covered = schedule.while_listed(visits.covered)
        if existed or duty or own or covered:
            yield CheckpointPeriod(
                checkpoint=name,
                terms=terms,
                duty=duty,
                sight=scope.evidence.sight(name, schedule, past),
                visits=own,
                covered_visits=covered,
                stays=snapshot.ledger[VisitStore].present_during(name, past),
                lapses=lapses_of[name],
                gaps_while_off=gaps_while_off(schedule, outages, past, sorted(own + covered), snapshot.now),
            )


def _only_on_routes(snapshot: Snapshot, scope: Scope, period: Span) -> Iterator[Figures]:
    """The rows of checkpoints with no threshold. Visits are only counted, since there may be millions."""
    start, end = period
    for name, schedule in scope.schedules.items():
        terms = _terms(schedule, period, snapshot.now)
        if terms.has_threshold:
            continue
        if listed := [span for each, span in schedule.parts(start, end) if not each.removed]:
            visits = sum(snapshot.ledger[VisitStore].count_during(name, span) for span in listed)
            yield figures_without_threshold(name, terms, visits)


def _terms(schedule: Schedule, period: Span, now: int) -> Terms:
    """The terms at the period's end, but with the last threshold if it gave that up in the period."""
    start, end = period
    terms = schedule.terms_at(min(end - 1, now))
    thresholds = [each.threshold for each, _ in schedule.parts(start, end) if each.has_threshold]
    return replace(terms, threshold=thresholds[-1]) if thresholds and not terms.has_threshold else terms


def _route_mutes(mutes: list[Mute]) -> Iterator[RouteMute]:
    for mute in mutes:
        if route := route_in(mute.checkpoint):
            yield RouteMute(route, mute.start, mute.end, mute.author, mute.reason, mute.author_id)


def _outages(snapshot: Snapshot, scope: Scope, past: Span, only_used: bool) -> Iterator[Outage]:
    """The blind time to list. With `only_used`, a camera that serves nothing in the scope is left out."""
    all_terms = (terms for schedule in scope.schedules.values() for terms in schedule.terms)
    used = {(terms.device, source) for terms in all_terms for source in terms.sources}
    has_phones = any_depend_on_phones(scope.schedules.values())
    for stretch in scope.evidence.unwatched:
        if stretch.owner == PHONES and not has_phones:
            continue
        is_unused = stretch.source and (stretch.owner, stretch.source) not in used
        # A broker also tells of lamps and plugs that are offline, which are nothing to the client.
        is_idle = is_unused and (only_used or stretch.cause == "offline")
        if stretch.cause in BLIND_CAUSES and not is_idle:
            name = device_name(snapshot.site, stretch.owner)
            for start, end in clip([(stretch.start, stretch.end)], *past):
                yield Outage(start, end, stretch.cause, device=name, source=stretch.source)


def released_entries(
    snapshot: Snapshot, period: Span, scope: Scope, route: str | None, guard: str | None
) -> list[ReleasedEntry]:
    """The entries that the client may read, in the order in which they happened. `guard` is a person's id."""

    def is_wanted(entry: Entry) -> bool:
        is_of_its_round = entry.round is not None and route_of(entry.round) == route
        is_here = route is None or is_of_its_round or entry.checkpoint in scope.schedules
        return is_here and guard in (None, entry.by_id)

    found = filter(is_wanted, snapshot.ledger[EntryStore].released_during(period))
    return [
        as_released(snapshot, entry)
        for entry in sorted(found, key=lambda entry: (entry.happened_at, entry.number))
    ]


def daily_activity(
    snapshot: Snapshot, period: Span, route: str | None, has_entries: bool
) -> DailyActivity | None:
    """The log of a shift or a day. None for a longer period, and for a site that has no use for it."""
    start, end = period
    if end - start > LONGEST_DAY:
        return None
    site = snapshot.site
    shifts = snapshot.ledger[ShiftStore].during(period)
    is_sent_daily = any(each.every in ("shift", "day") for each in site.reports)
    if not (shifts or has_entries or site.settings.staffed or is_sent_daily):
        return None
    search = search_for(snapshot, Filter(route=route, start=start, end=end), AlertFilter())
    search = replace(search, only_rules=CLIENTS_LOG_RULES)
    newest_first = Timeline(snapshot).find("alert", search, past=None, limit=MOST_ALERTS + 1)
    alerts = [decode(Alert, found.row.data) for found in reversed(newest_first[:MOST_ALERTS])]
    handovers = snapshot.ledger.actions.times_of(["accepted_handover"], after=start)
    return DailyActivity(
        shifts=list(map(time_on_duty, shifts)),
        alerts=[logged_alert(for_reader(alert, site.zone, snapshot.now), handovers) for alert in alerts],
        has_more_alerts=len(newest_first) > MOST_ALERTS,
    )
