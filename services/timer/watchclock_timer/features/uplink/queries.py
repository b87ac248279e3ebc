"""Gathers what goes into a site's report."""

from contextlib import suppress

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room import link
from watchclock_shared.features.control_room.link import Night, ReportedRound, ReportedRoute, ReportedSeal
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.seals.messages import AskSeals
from watchclock_shared.features.uplink import messages
from watchclock_shared.features.uplink.messages import AlertsToReport, InHand, LastDay, Place
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.features.drills.queries import drills_due_in
from watchclock_timer.features.reports.queries.report import report
from watchclock_timer.features.reports.rules.rounds import total_of_routes
from watchclock_timer.features.rounds.queries import counted_rounds, judged_round, route_views
from watchclock_timer.features.seals.store import Chains, SealStore
from watchclock_timer.features.shifts.queries import staffed_during
from watchclock_timer.features.shifts.store import ShiftStore

from . import rules

_ENTRIES_AT_ONCE = 200
_SEALS_ALWAYS_SENT = 8
_STAFFING_STEP = 15 * MINUTE
"""Hours staffed grow all the time, and each change is another report."""


def alerts_to_report(snapshot: Snapshot, ask: messages.AskAlertsToReport) -> AlertsToReport:
    ledger = snapshot.ledger
    room = snapshot.site.control_room.get(ask.room)
    if room is None:
        raise Refusal("There is no such control room", 404)
    head = ledger.head.sequence
    after = min((_sequence_at(snapshot, place) for place in ask.places), default=head)
    entries = ledger.feed.alerts_after(after, _ENTRIES_AT_ONCE)
    is_all = not entries or entries[-1][0] >= head
    standing, standing_count = ledger.alerts.most_urgent("standing", 0, link.MOST_STANDING)
    changed_ids = {alert_id for _, _, alert_id in entries}
    ended = sorted(ledger.alerts.ended_among(changed_ids), key=lambda each: each.severity != "critical")
    alerts: dict[str, Alert] = {
        each.id: each
        for each in (*standing, *ended, *ledger.alerts.standing_among(changed_ids))
        if rules.is_ours_to_report(each, room)
    }
    sent = [each for each in alerts.values() if rules.is_grave_enough(each, room)]
    return AlertsToReport(
        alerts=[rules.as_reported(each, room) for each in sent],
        standing=[each.id for each in sent if not each.resolved_at]
        if standing_count == len(standing)
        else None,
        not_sent=[each.id for each in alerts.values() if not rules.is_grave_enough(each, room)][
            : link.MOST_STANDING
        ],
        seals=_seals(snapshot, ask.places),
        sequence=head if is_all else entries[-1][0],
        at=snapshot.now if is_all else entries[-1][1],
        is_all=is_all,
    )


def _sequence_at(snapshot: Snapshot, place: Place) -> int:
    """Numbers leap after a restore, so one of this computer's still serves. Another's does not."""
    head = snapshot.ledger.head.sequence
    if place.sequence is not None and place.sequence <= head:
        return place.sequence
    first = snapshot.ledger.feed.first_from(place.at - MINUTE)
    return head if first is None else first - 1


def _seals(snapshot: Snapshot, places: list[Place]) -> list[ReportedSeal]:
    """They overlap those that the control room holds, so that it can tell whether the chain goes on."""
    latest = snapshot.ledger[Chains].latest.number
    first = min([latest - _SEALS_ALWAYS_SENT + 1, *(place.seal for place in places)])
    seals = snapshot.ledger[SealStore].listed(AskSeals(limit=link.MOST_SEALS - 1), past=max(first - 1, 0))
    return [
        ReportedSeal(number=each.number, kind=each.kind, until=each.end, fingerprint=each.fingerprint)
        for each in seals
    ]


def in_hand(snapshot: Snapshot, _ask: messages.AskInHand) -> InHand:
    routes = [
        ReportedRoute(
            name=view.name,
            state=view.state,
            next_opens_at=view.next_opens_at,
            due_at=view.round.due_at if view.round else None,
            visited=view.round.visited if view.round else 0,
            total=view.round.total if view.round else 0,
        )
        for view in route_views(snapshot, list(snapshot.site.route)[: link.MOST_ROUTES])
    ]
    return InHand([shift.by for shift in snapshot.ledger[ShiftStore].on_duty()][: link.MOST_ON_DUTY], routes)


def last_day(snapshot: Snapshot, _ask: messages.AskLastDay) -> LastDay:
    now = snapshot.now
    latest = counted_rounds(snapshot, (now - DAY, now + 1), None, limit=link.MOST_ROUNDS, newest_first=True)
    rounds = [judged_round(snapshot, each) for each in reversed(latest)]
    night = None
    with suppress(Refusal):  # it is too large to report on, or older than the history that is kept
        night = _night(snapshot)
    return LastDay(
        [ReportedRound(route=each.name, opens_at=each.opens_at, verdict=each.verdict) for each in rounds],
        night,
    )


def _night(snapshot: Snapshot) -> Night:
    """From the site's own report, so that the two agree."""
    now = snapshot.now
    start, end = link.night_at(now, snapshot.site.zone)
    made = report(snapshot, AskReport(start, end, is_clients_copy=True))
    rounds = made.routes_total or total_of_routes([])
    staffed = staffed_during(snapshot, (start, min(end, now - now % _STAFFING_STEP)))
    drills = drills_due_in(snapshot, (now - DAY - HOUR, now + 1))
    return Night(
        start=start,
        end=end,
        rounds=rounds.rounds,
        rounds_done=rounds.done,
        rounds_missed=rounds.missed,
        lapses_missed=sum(lapse.verdict == "missed" for lapse in made.lapses),
        cannot_tell=rounds.unverified + sum(lapse.verdict == "unverified" for lapse in made.lapses),
        asked_seconds=staffed.asked_seconds if staffed else 0,
        staffed_seconds=staffed.staffed_seconds if staffed else 0,
        open_incidents=len(snapshot.ledger[EntryStore].open_incidents()),
        drill=drills[-1].outcome if drills else None,
    )
