"""A route's timetable in words, so that whoever wrote it can see that it means what he meant."""

from itertools import groupby, islice

from watchclock_shared.site.model import Route, Site
from watchclock_shared.text.times import say_time
from watchclock_shared.time.timetable import Slot, slots_from

_OPENINGS_SHOWN = 3


def say_next_rounds(route: Route, site: Site, now: int) -> str:
    to_come = (slot for slot in slots_from(site.timetable(route), now) if slot.opens >= now)
    by_opening = groupby(to_come, key=lambda slot: slot.opens)
    openings = [_say_opening(list(slots), site, now) for _, slots in islice(by_opening, _OPENINGS_SHOWN)]
    count = len(route.checkpoints)
    has = f'Route "{route.id}" has {count} point{"" if count == 1 else "s"}'
    if not openings:
        return f"{has}, and no round to come: its duty names only holidays, and none is ahead."
    return f"{has}. Next rounds: {'; '.join(openings)}."


def _say_opening(slots: list[Slot], site: Site, now: int) -> str:
    last = slots[-1]
    opens = say_time(last.opens, site.zone, now)
    due = say_time(last.due, site.zone, last.opens)
    return f"{opens}, due {due}" if len(slots) == 1 else f"{len(slots)} from {opens}, the last due {due}"
