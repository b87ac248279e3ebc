"""How a large site fits the wall: narrowed to what was asked for, or as an overview of its areas."""

import re
from collections import Counter
from dataclasses import dataclass

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.features.wall.messages import Area, AskBoard, Mark, Overview
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import fold

MARKS_SHOWN = 300
TROUBLED_MARKS_SHOWN = 90
AREAS_SHOWN = 60
POSTS_AND_MUTES_SHOWN = 20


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


def overview(site: Site, points: list[CheckpointView], with_a_row: int) -> Overview:
    """Sums a large site up by area.

    `points` has the most pressing first, and the first `with_a_row` are shown in full elsewhere. Areas and
    marks keep the site file's order, so that each is always in the same place. Only where some have no mark
    do areas with marks come first, since the rest may run off the screen.
    """
    place = {name: index for index, name in enumerate(site.checkpoint)}
    posts_and_mutes = [point for point in points[with_a_row:] if point.mute or _has_button(point)]
    posts_and_mutes.sort(key=lambda point: (not _has_button(point), place[point.id]))
    # One with a button for guards always has a row, so a mark for it would only take room.
    posts = [point.id for point in points if _has_button(point)]
    if len(posts) <= POSTS_AND_MUTES_SHOWN:
        points = [point for point in points if not _has_button(point)]

    areas: dict[str | None, Area] = {}
    marked = {point.id for point in _marked(points)}
    for point in sorted(points, key=lambda point: place[point.id]):
        if point.area not in areas:
            areas[point.area] = Area(point.area, Counter(), [])
        areas[point.area].states[point.state] += 1
        if point.id in marked:
            areas[point.area].marks.append(Mark(point.id, point.name, point.state))
    most_pressing = list(dict.fromkeys(point.area for point in points))[:AREAS_SHOWN]
    shown = [area for area in areas.values() if area.name in most_pressing]
    return Overview(
        areas=sorted(shown, key=lambda area: not area.marks),
        areas_left_out=len(areas) - len(most_pressing),
        posts_and_mutes=posts_and_mutes[:POSTS_AND_MUTES_SHOWN],
    )


def _has_button(point: CheckpointView) -> bool:
    return point.break_seconds is not None or point.kind.is_a_check_call


def _marked(points: list[CheckpointView]) -> list[CheckpointView]:
    """All of them, or where that is more than an eye can take in, those that need someone."""
    if len(points) <= MARKS_SHOWN:
        return points
    troubled = [point for point in points if point.state in ("overdue", "cannot_tell")]
    return troubled[:TROUBLED_MARKS_SHOWN]
