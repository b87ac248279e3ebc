"""Which routes and checkpoints a wall screen has asked for."""

import re
from dataclasses import dataclass

from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import fold


@dataclass(frozen=True, slots=True)
class Narrowed:
    """Ids, in the site file's order."""

    routes: list[str]
    with_threshold: list[str]
    only_on_routes: list[str]  # these have no countdown, so they are listed only for whoever looks for them


def narrowed(site: Site, ask: AskBoard) -> Narrowed:
    routes = site.routes
    points = site.checkpoints
    if ask.route:
        routes = [route for route in routes if route.id == ask.route]
        on_it = {name for route in routes for name in route.checkpoints}
        points = [point for point in points if point.id in on_it]
    if ask.area:
        points = [point for point in points if point.area == ask.area]
    words = fold(ask.find or "").split()
    if words:
        points = [point for point in points if _has_all(words, f"{point.area or ''} {point.label}")]
    if ask.area or words:
        found = {point.id for point in points}
        named = [route for route in routes if words and _has_all(words, route.label)]
        routes = named or [route for route in routes if not found.isdisjoint(route.checkpoints)]
    return Narrowed(
        routes=[route.id for route in routes],
        with_threshold=[point.id for point in points if point.threshold],
        only_on_routes=[point.id for point in points if not point.threshold] if words else [],
    )


def _has_all(words: list[str], name: str) -> bool:
    text = fold(name)
    if not all(word in text for word in words):
        return False
    # A number must match whole, or "door 1" would find door 10.
    numbers = re.findall(r"\d+", text)
    return all(word in numbers for word in words if word.isdigit())
