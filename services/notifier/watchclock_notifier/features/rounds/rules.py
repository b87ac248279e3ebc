"""Which openings of rounds a target is still to be prompted of, and the words of a prompt."""

from collections.abc import Mapping, Sequence

from watchclock_notifier.rules.push_text import NAMED, Push, and_the_rest, from_site
from watchclock_shared.features.rounds.messages import JUST_OPENED, Opening
from watchclock_shared.features.rounds.words import say_points
from watchclock_shared.site.model import Site
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.sentence import with_aside, with_stop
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
        headline = say_counted(
            "Round open: {route}", "{count} rounds open: {route}", opening.rounds, route=opening.name
        )
        lines = [with_stop(_to_do(opening, site, now)), say("Go to {place}.", place=opening.next_name)]
    else:
        headline = say_counted("Rounds open on {count} route", "Rounds open on {count} routes", len(openings))
        lines = [
            with_aside(each.name, say("due {time}", time=say_time(each.due_at, site.zone, now)))
            for each in sorted(openings, key=lambda opening: opening.due_at)
        ]
        if len(lines) > NAMED:
            lines[NAMED:] = [and_the_rest(len(lines) - NAMED)]
    return Push(title=from_site(site, headline), body="\n".join(lines), priority="info", link=site.address)


def _to_do(opening: Opening, site: Site, now: int) -> str:
    values = {"points": say_points(opening.points), "when": say_when(opening.due_at, site.zone, now)}
    if opening.rounds > 1:
        apart = say_duration(opening.apart)
        return say("{points} each, at least {duration} apart, the last due {when}", duration=apart, **values)
    if opening.points_left < opening.points:
        return say("{left} of {points} left, due {when}", left=opening.points_left, **values)
    return say("{points}, due {when}", **values)
