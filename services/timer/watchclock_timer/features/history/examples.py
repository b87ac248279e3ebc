"""The starter file's example points, which History and reports leave out once they have been thrown away."""

from watchclock_shared.site.examples import EXAMPLE_POINTS
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.queries import judged_lapse
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.checkpoints.store.visits import VisitStore


def discarded_examples(snapshot: Snapshot) -> set[str]:
    """The starter's example points that were removed just as they came, with no check-in of their own."""
    return {name for name in EXAMPLE_POINTS if _is_discarded(snapshot, name)}


def _is_discarded(snapshot: Snapshot, name: str) -> bool:
    schedule = snapshot.ledger[Schedules].all.get(name)
    if schedule is None or not schedule.latest.removed:
        return False
    example = EXAMPLE_POINTS[name]
    as_it_came = (example.label, example.device, example.sources, example.threshold, ())
    # Its name is followed by brackets while it has a namesake.
    if any(
        (t.name.partition(" (")[0], t.device, t.sources, t.threshold, t.duty) != as_it_came
        for t in schedule.terms
    ):
        return False
    lifetime = (schedule.terms[0].since, schedule.latest.since)
    if snapshot.ledger[VisitStore].times_during(name, lifetime).own:
        return False
    # Only a box that someone has connected and supervised can prove a miss, and a miss is never hidden.
    lapses = snapshot.ledger[LapseStore].overlapping_at([name], lifetime)
    return all(judged_lapse(snapshot, stored).verdict != "missed" for stored in lapses)
