"""The rounds that a route's form would give, while it is still being filled in."""

from pydantic import ValidationError

from watchclock_shared.features.rounds.site import Route, route_mistakes
from watchclock_shared.features.rounds.words import say_openings
from watchclock_shared.site.model import Site

from .descriptions.route import ROUTE
from .filling import Refused, changes
from .mistake_words import sentence
from .typed import Typed

_SHOWN = 6


def next_rounds(typed: Typed, site: Site, now: int) -> list[str]:
    """It raises `Refused` for a timetable that could not be saved. Name and checkpoints do not matter."""
    whole = typed.copy()
    whole["name"] = whole["checkpoints"] = "any"
    try:
        route = Route.model_validate({"id": "any"} | changes(ROUTE, None, whole))
    except ValidationError:  # the other fields' own widgets have checked them
        raise Refused({"times": "There can be from 1 to 1,000 rounds."}) from None
    for mistake in route_mistakes(route, site):
        if mistake.place != ("checkpoints",):
            raise Refused({str(mistake.place[0]): sentence(mistake)})
    return say_openings(route, site, now, _SHOWN)
