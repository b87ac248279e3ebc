"""Keeps the web service's list of people, so that badges are still known while it is down."""

from watchclock_shared.features.people.messages import SetRoster
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine.context import Context
from watchclock_timer.rules.people import KnownPerson
from watchclock_timer.store.people import People


def set_roster(context: Context, roster: SetRoster, _now: int) -> None:
    """Keeps the web service's list of people, so that badges are still known while it is down."""
    ledger = context.ledger
    listed = {each.id: KnownPerson(each.name, tuple(map(fold, each.badges))) for each in roster.people}
    known = ledger[People].all
    leavers = {key: KnownPerson(each.name, removed=True) for key, each in known.items() if key not in listed}
    for author_id, person in (listed | leavers).items():
        ledger[People].put(author_id, person)
