"""Gathers everyone who has made a visit or done something."""

from ..rules.roster import Roster
from ..store.ledger import Ledger


def roster_of(ledger: Ledger) -> Roster:
    present_names = {author_id: person.name for author_id, person in ledger.people.all.items()}
    last_used = [*ledger.timeline.authors(), *ledger.entries.authors(), *ledger.visits.visitors()]
    return Roster(last_used, present_names)
