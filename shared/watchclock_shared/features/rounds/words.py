"""The words for rounds: their verdicts and flags, and when the next ones open."""

from itertools import groupby, islice

from watchclock_shared.site.model import Site
from watchclock_shared.text.language import Labels, later, later_as, say_counted
from watchclock_shared.text.times import say_time
from watchclock_shared.time.timetable import Slot, slots_from

from .messages import Flag, PointVerdict, RoundVerdict
from .site import Route

ROUND_WORDS: Labels[RoundVerdict | None] = Labels(
    {
        "done": later("Done"),
        "missed": later("Missed"),
        "unverified": later("Cannot tell"),
        "excused": later("Excused"),
        None: later_as("round that can still be walked", "Open"),
    }
)
POINT_WORDS: Labels[PointVerdict | None] = Labels(
    {
        "visited": later("Visited"),
        "missed": later("Missed"),
        "unverified": later("Cannot tell"),
        "excused": later("Excused"),
        None: later("Not yet"),
    }
)
FLAG_WORDS: Labels[Flag] = Labels(
    {"late": later("late"), "too_fast": later("too fast"), "out_of_order": later("out of order")}
)


def say_points(count: int) -> str:
    return say_counted("{count} point", "{count} points", count)


def say_rounds(count: int) -> str:
    return say_counted("{count} round", "{count} rounds", count)


def say_points_of(visited: int, total: int) -> str:
    return say_counted("{visited} of {count} points", "{visited} of {count} points", total, visited=visited)


def say_points_visited(visited: int, total: int) -> str:
    return say_counted(
        "{visited} of {count} points visited", "{visited} of {count} points visited", total, visited=visited
    )


def say_openings(route: Route, site: Site, now: int, most: int) -> list[str]:
    """Says when the next rounds open. There are none if its duty names only holidays, and none is ahead."""
    to_come = (slot for slot in slots_from(site.timetable(route), now) if slot.opens >= now)
    by_opening = groupby(to_come, key=lambda slot: slot.opens)
    return [_say_opening(list(slots), site, now) for _, slots in islice(by_opening, most)]


def _say_opening(slots: list[Slot], site: Site, now: int) -> str:
    last = slots[-1]
    opens = say_time(last.opens, site.zone, now)
    due = say_time(last.due, site.zone, last.opens)
    return f"{opens}, due {due}" if len(slots) == 1 else f"{len(slots)} from {opens}, the last due {due}"
