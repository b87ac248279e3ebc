"""What a report is about: the whole site, or one route and its checkpoints."""

from dataclasses import dataclass

from watchclock_shared.features import TRAITS
from watchclock_shared.features.rounds.messages import route_key
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.spans import Span
from watchclock_timer.rules.routes import RouteTerms
from watchclock_timer.rules.schedule import Schedule
from watchclock_timer.rules.sight import Evidence, every_owner_for, since_last_signs
from watchclock_timer.store.lapses import StoredLapse

from .snapshot import Snapshot


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    schedules: dict[str, Schedule]  # of its checkpoints, in the order in which they are listed
    evidence: Evidence
    lapses: list[StoredLapse]
    withdrawals: list[Alert]


def whole_site(snapshot: Snapshot, period: Span, past: Span) -> Scope:
    """Its checkpoints are in the site file's order, and then those that have left it."""
    ledger = snapshot.ledger
    listed = [name for name in snapshot.site.checkpoint if name in snapshot.schedules]
    removed = sorted(snapshot.schedules.keys() - snapshot.site.checkpoint.keys())
    return Scope(
        schedules={name: snapshot.schedules[name] for name in [*listed, *removed]},
        evidence=ledger.evidence(past),
        lapses=ledger.lapses.overlapping(period),
        withdrawals=ledger.alerts.withdrawn_that_opened_in(period),
    )


def one_route(snapshot: Snapshot, route: str, terms: list[RouteTerms], period: Span, past: Span) -> Scope:
    """It reads no other route's visits, rounds or lapses, so it is as quick on a large site as on a small."""
    ledger = snapshot.ledger
    schedules = {name: snapshot.schedules[name] for each in reversed(terms) for name in each.checkpoints}
    owners = {owner for name, schedule in schedules.items() for owner in every_owner_for(name, schedule)}
    unwatched = [*ledger.stretches.during(past, owners), *since_last_signs(ledger.devices.all)]
    muted = {*schedules, route_key(route)}

    def is_about_it(alert: Alert) -> bool:
        if alert.rule == "round":
            return alert.subject == route
        return TRAITS[alert.rule].about_checkpoint and alert.subject in schedules

    return Scope(
        schedules=schedules,
        evidence=Evidence(
            unwatched, [mute for mute in ledger.mutes.during(past) if mute.checkpoint in muted]
        ),
        lapses=ledger.lapses.overlapping_at(list(schedules), period),
        withdrawals=list(filter(is_about_it, ledger.alerts.withdrawn_that_opened_in(period))),
    )
