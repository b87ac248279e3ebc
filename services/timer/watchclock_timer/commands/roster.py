"""Keeps the web service's list of people, so that badges are still known while it is down."""

from watchclock_shared.features.people.messages import SetRoster
from watchclock_shared.vocabulary import fold
from watchclock_timer.rules.people import KnownPerson
from watchclock_timer.store.ledger import Ledger


def set_roster(ledger: Ledger, roster: SetRoster) -> None:
    """A roster that is the same as the last writes nothing."""
    listed = {each.id: KnownPerson(each.name, tuple(map(fold, each.badges))) for each in roster.people}
    known = ledger.people.all
    leavers = {key: KnownPerson(each.name, removed=True) for key, each in known.items() if key not in listed}
    for author_id, person in (listed | leavers).items():
        ledger.people.put(author_id, person)
