"""Keeps what happened only because a site was being set up out of its reports."""

from dataclasses import replace

from watchclock_shared.site.examples import EXAMPLE_POINTS
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.rules.schedule import Schedule
from watchclock_timer.rules.sight import Evidence
from watchclock_timer.store.checkpoints import Schedules
from watchclock_timer.store.lapses import LapseStore
from watchclock_timer.store.visits import VisitStore

from .current import judged_lapse
from .report_scope import Scope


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


def discarded_examples(snapshot: Snapshot) -> set[str]:
    """The starter's example points that were removed just as they came, with no check-in of their own."""
    return {name for name in EXAMPLE_POINTS if _is_discarded(snapshot, name)}


def _is_discarded(snapshot: Snapshot, name: str) -> bool:
    schedule = snapshot.ledger[Schedules].all.get(name)
    if schedule is None or not schedule.latest.removed:
        return False
    example = EXAMPLE_POINTS[name]
    as_it_came = (example.label, example.device, example.sources, example.threshold, ())
    if any((t.name, t.device, t.sources, t.threshold, t.duty) != as_it_came for t in schedule.terms):
        return False
    lifetime = (schedule.terms[0].since, schedule.latest.since)
    if snapshot.ledger[VisitStore].times_during(name, lifetime).own:
        return False
    # Only a box that someone has connected and supervised can prove a miss, and a miss is never hidden.
    lapses = snapshot.ledger[LapseStore].overlapping_at([name], lifetime)
    return all(judged_lapse(snapshot, stored).verdict != "missed" for stored in lapses)


def _without_stopgap_threshold(schedule: Schedule) -> Schedule:
    """A new point needs a threshold until it is on a route. If that never fell due, it judged nothing."""
    first = schedule.terms[0]
    for index, terms in enumerate(schedule.terms):
        if terms.threshold == first.threshold:
            continue
        if terms.has_threshold or terms.since - first.since > first.threshold:
            break
        stopgap = (replace(each, threshold=FOREVER) for each in schedule.terms[:index])
        return Schedule((*stopgap, *schedule.terms[index:]))
    return schedule
