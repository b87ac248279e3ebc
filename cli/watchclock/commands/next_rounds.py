"""A route's timetable in words, so that whoever wrote it can see that it means what he meant."""

from watchclock_shared.features.rounds.site import Route
from watchclock_shared.features.rounds.words import say_openings
from watchclock_shared.site.model import Site
from watchclock_shared.text.counts import counted

_OPENINGS_SHOWN = 3


def say_next_rounds(route: Route, site: Site, now: int) -> str:
    openings = say_openings(route, site, now, _OPENINGS_SHOWN)
    has = f'Route "{route.id}" has {counted(len(route.checkpoints), "point")}'
    if not openings:
        return f"{has}, and no round to come: its duty names only holidays, and none is ahead."
    return f"{has}. Next rounds: {'; '.join(openings)}."
