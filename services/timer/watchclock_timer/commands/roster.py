"""Keeps the web service's list of people, so that badges are still known while it is down."""

from watchclock_shared.messages.people import SetRoster
from watchclock_shared.vocabulary import fold

from ..rules.people import KnownPerson
from ..store.ledger import Ledger


def set_roster(ledger: Ledger, roster: SetRoster) -> None:
    """A roster that is the same as the last writes nothing."""
    listed = {each.id: KnownPerson(each.name, tuple(map(fold, each.badges))) for each in roster.people}
    leavers = {key: KnownPerson(each.name) for key, each in ledger.people.all.items() if key not in listed}
    for author_id, person in (listed | leavers).items():
        ledger.people.put(author_id, person)
