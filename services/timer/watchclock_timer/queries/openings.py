"""The rounds that have just opened."""

from watchclock_shared.features.rounds.messages import AskOpenings, Openings
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.rules.openings import opening_of
from watchclock_timer.store.checkpoints import Schedules
from watchclock_timer.store.mutes import MuteStore
from watchclock_timer.store.rounds import Plans

from .routes import reader_of


def openings(snapshot: Snapshot, _ask: AskOpenings) -> Openings:
    now = snapshot.now
    readers = [
        reader_of(snapshot, name) for name in snapshot.site.route if name in snapshot.ledger[Plans].all
    ]
    # A mute is dated by the clock, so one that was set a moment ago starts after the time judged.
    mutes = [mute for mute in snapshot.ledger[MuteStore].during((now, FOREVER)) if mute.end > now]

    def name_of(checkpoint: str) -> str:
        return snapshot.ledger[Schedules][checkpoint].latest.name

    return Openings(
        items=[opening for each in readers if (opening := opening_of(each.unstored, mutes, name_of, now))],
        next_at=min((each.next_round.slot.opens for each in readers if each.next_round), default=None),
    )
