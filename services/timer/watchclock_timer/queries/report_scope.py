"""What a report is about: the whole site, or one route and its checkpoints."""

from dataclasses import dataclass

from watchclock_shared.features import TRAITS
from watchclock_shared.features.rounds.messages import route_key
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.rules.routes import RouteTerms
from watchclock_timer.rules.schedule import Schedule
from watchclock_timer.rules.sight import Evidence, every_owner_for, since_last_signs
from watchclock_timer.store.checkpoints import Schedules, evidence_during
from watchclock_timer.store.devices import DeviceStates
from watchclock_timer.store.lapses import LapseStore, StoredLapse
from watchclock_timer.store.mutes import MuteStore


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    schedules: dict[str, Schedule]  # of its checkpoints, in the order in which they are listed
    evidence: Evidence
    lapses: list[StoredLapse]
    withdrawals: list[Alert]


def whole_site(snapshot: Snapshot, period: Span, past: Span) -> Scope:
    """Its checkpoints are in the site file's order, and then those that have left it."""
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
    """It reads no other route's visits, rounds or lapses, so it is as quick on a large site as on a small."""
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
