"""How the demo's guard walks the route: nearly always on time."""

from collections.abc import Iterator
from random import Random
from zoneinfo import ZoneInfo

from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_shared.time.instants import local
from watchclock_shared.time.timetable import slots_from

_ROUTE = "building"
_EVERY = 2 * HOUR  # as in site.toml
_BETWEEN_POINTS = 5 * MINUTE
# Rounds are counted back from the one that is under way. The power cut hides one more.
_SKIPPED = 7
_LATE = 3


def duty_around(now: int, zone: ZoneInfo) -> str:
    """A whole day's duty, set so that a round opened 10 to 15 minutes ago and is now under way."""
    opened = local(now - now % (5 * MINUTE) - 10 * MINUTE, zone)
    return f"{opened:%H:%M}-{opened:%H:%M}"


def walks(site: Site, now: int) -> Iterator[tuple[int, str]]:
    """When the guard reaches each point, in order, from a week before `now` and without end."""
    route = site.route[_ROUTE]
    random = Random(7)
    for slot in slots_from(site.timetable(route), now - 7 * DAY):
        rounds_ago = (now - slot.opens) // _EVERY
        if rounds_ago == _SKIPPED:
            continue
        sets_out = slot.opens + (35 * MINUTE if rounds_ago == _LATE else 2 * MINUTE)
        for number, checkpoint in enumerate(route.checkpoints):
            yield sets_out + number * _BETWEEN_POINTS + random.randrange(2 * MINUTE), checkpoint
