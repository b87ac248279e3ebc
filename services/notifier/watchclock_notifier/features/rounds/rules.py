"""Which openings of rounds a target is still to be prompted of, and the words of a prompt."""

from collections.abc import Mapping, Sequence

from watchclock_notifier.rules.push_text import NAMED, Push
from watchclock_shared.features.rounds.messages import JUST_OPENED, Opening
from watchclock_shared.site.model import Site
from watchclock_shared.text.counts import counted
from watchclock_shared.text.times import say_duration, say_time, say_when

Prompted = Mapping[str, int]
"""By route, the latest opening that one target was, or may have been, prompted of."""


def to_prompt(openings: Sequence[Opening], prompted: Prompted, now: int) -> list[Opening]:
    """The openings that a target is still to be prompted of.

    The timer may be working through a backlog, so what has just opened for it may be old by now.
    """
    return [
        opening
        for opening in openings
        if prompted.get(opening.route) != opening.opens_at
        and now - opening.opens_at <= JUST_OPENED
        and now < opening.due_at
    ]


def still_of_use(prompted: Prompted, now: int) -> dict[str, int]:
    """An opening that is far in the future was reached by a wrong clock, and is yet to come in earnest."""
    return {route: at for route, at in prompted.items() if abs(now - at) <= 2 * JUST_OPENED}


def word_prompt(openings: Sequence[Opening], site: Site, now: int) -> Push:
    if len(openings) == 1:
        (opening,) = openings
        what = "Round open" if opening.rounds == 1 else f"{opening.rounds} rounds open"
        headline = f"{what}: {opening.name}"
        lines = [f"{_to_do(opening, site, now)}.", f"Go to {opening.next_name}."]
    else:
        soonest_first = sorted(openings, key=lambda opening: opening.due_at)
        headline = f"Rounds open on {len(openings)} routes"
        lines = [f"{each.name} (due {say_time(each.due_at, site.zone, now)})" for each in soonest_first]
        if len(lines) > NAMED:
            lines[NAMED:] = [f"and {len(lines) - NAMED} more"]
    return Push(
        title=f"{site.settings.label}: {headline}",
        body="\n".join(lines),
        priority="info",
        link=site.address,
    )


def _to_do(opening: Opening, site: Site, now: int) -> str:
    points = counted(opening.points, "point")
    due = f"due {say_when(opening.due_at, site.zone, now)}"
    if opening.rounds > 1:
        return f"{points} each, at least {say_duration(opening.apart)} apart, the last {due}"
    if opening.points_left < opening.points:
        return f"{opening.points_left} of {points} left, {due}"
    return f"{points}, {due}"
