"""What the timer remembers of people and badges."""

from watchclock_shared.features.people.messages import SeenBadge
from watchclock_timer.engine.ledger.store import StateStore

from .rules import KnownPerson


class People(StateStore[KnownPerson]):
    """The timer's copy of the web service's accounts, by author id."""

    kind = "person"


class SeenBadges(StateStore[SeenBadge]):
    """The latest badges that were tied to nobody, by their folded numbers."""

    kind = "badge"


class Secrets(StateStore[str]):
    """Random keys that last as long as the ledger, by what each is for."""

    kind = "secret"


class Joins(StateStore[str]):
    """The account that each name or badge from a device has been joined to, by their author ids."""

    kind = "join"
