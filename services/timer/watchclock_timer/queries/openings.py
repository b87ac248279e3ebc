"""The rounds that have just opened."""

from watchclock_shared.features.rounds.messages import AskOpenings, Openings
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.rules.openings import opening_of

from .snapshot import Snapshot


def openings(snapshot: Snapshot, _ask: AskOpenings) -> Openings:
    now = snapshot.now
    readers = [snapshot.route(name) for name in snapshot.site.route if name in snapshot.ledger.plans.all]
    # A mute is dated by the clock, so one that was set a moment ago starts after the time judged.
    mutes = [mute for mute in snapshot.ledger.mutes.during((now, FOREVER)) if mute.end > now]

    def name_of(checkpoint: str) -> str:
        return snapshot.schedules[checkpoint].latest.name

    return Openings(
        items=[opening for each in readers if (opening := opening_of(each.unstored, mutes, name_of, now))],
        next_at=min((each.next_round.slot.opens for each in readers if each.next_round), default=None),
    )
