"""The first route, from what was picked."""

import re

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.rounds.site import Route, likely_shortest, route_mistakes
from watchclock_shared.features.rounds.words import say_openings
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import MINUTE, parse_duration
from watchclock_siteedit.checkpoints import id_from_name
from watchclock_siteedit.draft import Draft
from watchclock_web.features.site_file.forms.names import MOST_NAMES
from watchclock_web.features.site_file.forms.pickers import Mistyped, Typed, read_duty, show_duty

from .points import STOPGAP_THRESHOLD
from .steps import own_points

EVERY = {
    "30m": "Every 30 minutes",
    "1h": "Every hour",
    "2h": "Every 2 hours",
    "3h": "Every 3 hours",
    "4h": "Every 4 hours",
    "6h": "Every 6 hours",
    "": "Once in those hours",
}
WITHIN = {
    "": "Until the next round",
    "15m": "15 minutes",
    "30m": "30 minutes",
    "45m": "45 minutes",
    "1h": "1 hour",
}
_ROUNDS_SHOWN = 4


def walkable(site: Site) -> list[Checkpoint]:
    return [point for point in site.checkpoints if point.kind.is_walked_to]


def blank_route(site: Site) -> Typed:
    typed = show_duty("duty", ["22:00-06:00"])
    typed.update({"name": "Night round", "every": "2h", "only_rounds": "yes"})
    typed.setlist("points", [point.id for point in own_points(site) if point.kind.is_walked_to])
    shortest = likely_shortest(len(typed.getlist("points")))
    typed["shortest"] = str(shortest // MINUTE) if shortest else ""
    return typed


def in_picked_order(site: Site, typed: Typed) -> list[Checkpoint]:
    """Those that are ticked, and then the rest."""
    position = {point_id: index for index, point_id in enumerate(typed.getlist("points"))}
    return sorted(walkable(site), key=lambda point: position.get(point.id, len(position)))


def read_points(site: Site, typed: Typed) -> list[str]:
    points = list(dict.fromkeys(typed.getlist("points")))
    if not points:
        raise Mistyped("Tick at least one point.")
    if len(points) > MOST_NAMES:
        raise Mistyped(f"A route has at most {MOST_NAMES:,} points. Leave some for a second route.")
    if not set(points) <= {point.id for point in walkable(site)}:
        raise Mistyped("One of those points has meanwhile been removed. Look over the list, and save again.")
    return points


def read_timetable(site: Site, typed: Typed) -> dict[str, object]:
    """The keys of a route that say when its rounds are."""
    every = typed.get("every", "")
    within = typed.get("within", "")
    if every not in EVERY or within not in WITHIN:
        raise Mistyped("Choose how often and how long from the lists.")
    picked = {"duty": read_duty("duty", typed), "every": every, "within": within}
    timetable: dict[str, object] = {key: value for key, value in picked.items() if value}
    for mistake in route_mistakes(with_timetable(timetable), site):
        if mistake.place == ("duty",):
            raise Mistyped("Those hours overlap. Make one set end as the next starts.")
    return timetable


def check_within(typed: Typed) -> None:
    every, within = typed.get("every", ""), typed.get("within", "")
    if (
        every
        and within
        and every in EVERY
        and within in WITHIN
        and parse_duration(within) > parse_duration(every)
    ):
        raise Mistyped(
            f"A round opens {EVERY[every].lower()}, so it cannot have {WITHIN[within]}. Change one of them."
        )


def read_shortest(typed: Typed) -> dict[str, object]:
    minutes = typed.get("shortest", "").strip()
    if minutes and not re.fullmatch(r"[1-9][0-9]{0,3}", minutes):
        raise Mistyped("Type a whole number of minutes, or leave it empty.")
    return {"shortest": f"{minutes}m"} if minutes else {}


def with_timetable(timetable: dict[str, object]) -> Route:
    """A route that is good only for working out rounds."""
    return Route.model_validate({"id": "new", "checkpoints": ["any"], **timetable})


def next_rounds(route: Route, site: Site, now: int) -> list[str]:
    return say_openings(route, site, now, _ROUNDS_SHOWN)


def has_stopgap(point: Checkpoint) -> bool:
    return point.threshold == STOPGAP_THRESHOLD and point.duty.always


def add_route(
    name: str, points: list[str], timetable: dict[str, object], only_rounds: bool, draft: Draft
) -> None:
    site = draft.site
    values = {"id": id_from_name(name, ()), "name": name, "checkpoints": points, **timetable}
    if Route.model_validate(values) in site.routes:
        return  # the same form, sent again
    if site.routes:
        raise Refusal("A route has meanwhile been added, so this one was not", 409)
    draft.add("route", values)
    for point in site.checkpoints:
        if only_rounds and point.id in points and has_stopgap(point):
            draft.set("checkpoint", point.id, "threshold", None)
