"""What a report is about: the whole site or one route, but for what happened only in setting it up."""

from dataclasses import dataclass, replace

from watchclock_shared.features import TRAITS
from watchclock_shared.features.rounds.messages import route_key
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.site.examples import EXAMPLE_POINTS
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.rules.schedule import Schedule
from watchclock_timer.features.checkpoints.rules.sight import Evidence, every_owner_for, since_last_signs
from watchclock_timer.features.checkpoints.store.lapses import LapseStore, StoredLapse
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import Schedules, evidence_during
from watchclock_timer.features.devices.store import DeviceStates
from watchclock_timer.features.history.examples import discarded_examples
from watchclock_timer.features.rounds.rules.timetable import RouteTerms


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    schedules: dict[str, Schedule]  # of its checkpoints, in the order in which they are listed
    evidence: Evidence
    lapses: list[StoredLapse]
    withdrawals: list[Alert]


def whole_site(snapshot: Snapshot, period: Span, past: Span) -> Scope:
    """The scope of every checkpoint: those in the site file in its order, and then those that have left."""
    ledger = snapshot.ledger
    listed = [name for name in snapshot.site.checkpoint if name in snapshot.ledger[Schedules].all]
    removed = sorted(snapshot.ledger[Schedules].all.keys() - snapshot.site.checkpoint.keys())
    return Scope(
        schedules={name: snapshot.ledger[Schedules][name] for name in [*listed, *removed]},
        evidence=evidence_during(ledger, past),
        lapses=ledger[LapseStore].overlapping(period),
        withdrawals=ledger.alerts.withdrawn_that_opened_in(period),
    )


def one_route(snapshot: Snapshot, route: str, terms: list[RouteTerms], period: Span, past: Span) -> Scope:
    """The scope of one route.

    It reads nothing of any other, so it is as quick on a large site as on a small.
    """
    ledger = snapshot.ledger
    schedules = {
        name: snapshot.ledger[Schedules][name] for each in reversed(terms) for name in each.checkpoints
    }
    owners = {owner for name, schedule in schedules.items() for owner in every_owner_for(name, schedule)}
    unwatched = [*ledger.stretches.during(past, owners), *since_last_signs(ledger[DeviceStates].all)]
    muted = {*schedules, route_key(route)}

    def is_about_it(alert: Alert) -> bool:
        if alert.rule == "round":
            return alert.subject == route
        return TRAITS[alert.rule].about_checkpoint and alert.subject in schedules

    return Scope(
        schedules=schedules,
        evidence=Evidence(
            unwatched, [mute for mute in ledger[MuteStore].during(past) if mute.checkpoint in muted]
        ),
        lapses=ledger[LapseStore].overlapping_at(list(schedules), period),
        withdrawals=list(filter(is_about_it, ledger.alerts.withdrawn_that_opened_in(period))),
    )


def without_setting_up(snapshot: Snapshot, scope: Scope) -> Scope:
    discarded = discarded_examples(snapshot)
    schedules = {
        name: _without_stopgap_threshold(schedule)
        for name, schedule in scope.schedules.items()
        if name not in discarded
    }
    served_only_them = {EXAMPLE_POINTS[name].device for name in discarded} - snapshot.site.device.keys()
    served_only_them -= {terms.device for schedule in schedules.values() for terms in schedule.terms}
    return replace(
        scope,
        schedules=schedules,
        evidence=Evidence(
            [stretch for stretch in scope.evidence.unwatched if stretch.owner not in served_only_them],
            [mute for mute in scope.evidence.mutes if mute.checkpoint not in discarded],
        ),
        lapses=[stored for stored in scope.lapses if stored.lapse.checkpoint not in discarded],
    )


def _without_stopgap_threshold(schedule: Schedule) -> Schedule:
    """The schedule without a threshold that a new point had, unpassed, only until it was on a route."""
    first = schedule.terms[0]
    for index, terms in enumerate(schedule.terms):
        if terms.threshold == first.threshold:
            continue
        if terms.has_threshold or terms.since - first.since > first.threshold:
            break
        stopgap = (replace(each, threshold=FOREVER) for each in schedule.terms[:index])
        return Schedule((*stopgap, *schedule.terms[index:]))
    return schedule
