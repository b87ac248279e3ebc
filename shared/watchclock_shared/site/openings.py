"""When a route's next rounds open and are due, in words."""

from itertools import groupby, islice

from ..text.times import say_time
from ..time.timetable import Slot, slots_from
from .model import Route, Site


def say_openings(route: Route, site: Site, now: int, most: int) -> list[str]:
    """There are none if its duty names only holidays, and none is ahead."""
    to_come = (slot for slot in slots_from(site.timetable(route), now) if slot.opens >= now)
    by_opening = groupby(to_come, key=lambda slot: slot.opens)
    return [_say_opening(list(slots), site, now) for _, slots in islice(by_opening, most)]


def _say_opening(slots: list[Slot], site: Site, now: int) -> str:
    last = slots[-1]
    opens = say_time(last.opens, site.zone, now)
    due = say_time(last.due, site.zone, last.opens)
    return f"{opens}, due {due}" if len(slots) == 1 else f"{len(slots)} from {opens}, the last due {due}"
