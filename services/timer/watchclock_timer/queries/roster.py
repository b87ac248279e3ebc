"""Gathers everyone who has made a visit or done something."""

from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.rules.roster import Roster
from watchclock_timer.store.people import People
from watchclock_timer.store.timeline import HistoryRows, Timeline
from watchclock_timer.store.visits import VisitStore


def roster_of(snapshot: Snapshot) -> Roster:
    """Everyone who has made a visit or done something."""
    ledger = snapshot.ledger
    present_names = {author_id: person.name for author_id, person in ledger[People].all.items()}
    others = (author for rows in snapshot.hooks.parts(HistoryRows) for author in rows.authors(ledger))
    return Roster([*Timeline(snapshot).authors(), *others, *ledger[VisitStore].visitors()], present_names)
