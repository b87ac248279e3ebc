"""Adding points with labels from a list of names, and removing the starter's examples."""

from collections.abc import Collection
from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.messages import AskDevices
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.history.messages import AskVisits
from watchclock_shared.features.phones.tags import new_tag
from watchclock_shared.messages.question import LONGEST_PAGE
from watchclock_shared.site.examples import spare_box, spare_points, untouched_points
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import HOUR, spell_duration
from watchclock_shared.vocabulary import fold
from watchclock_siteedit.checkpoints import NewCheckpoints
from watchclock_siteedit.draft import Draft
from watchclock_web.core.context import ask
from watchclock_web.features.site_file.forms.names import MOST_NAMES
from watchclock_web.features.site_file.forms.pickers import Mistyped

from .steps import is_a_control_room

STOPGAP_THRESHOLD = HOUR
"""A point that is on no route must have a threshold, and the route is a later step."""


def add_tags(names: list[str], route_id: str, draft: Draft) -> list[str]:
    """Returns the names that it added. The site has a point for each of the others already."""
    site = draft.site
    route = site.route.get(route_id)
    if route_id and route is None:
        raise Refusal("That route has meanwhile been removed, so nothing was added", 409)
    examples = {point.id for point in untouched_points(site)}
    known = {fold(point.own_name) for point in site.checkpoints if point.id not in examples}
    new_names = [name for name in names if fold(name) not in known]
    if route and len(route.checkpoints) + len(new_names) > MOST_NAMES:
        raise Mistyped(f"A route has at most {MOST_NAMES:,} points, so these do not fit on {route.label}.")
    new = NewCheckpoints(draft)
    threshold = {} if route else {"threshold": spell_duration(STOPGAP_THRESHOLD)}
    for name in new_names:
        point_id = new.add({"name": name, "tag": new_tag(), **threshold})
        if route:
            new.put_on(route.id, point_id)
    new.finish()
    return new_names


@dataclass(frozen=True)
class Use:
    """What is known of the examples' use, which the site file cannot show."""

    visited: Collection[str]
    heard: Collection[str]
    is_a_control_room: bool

    @staticmethod
    def asked(site: Site) -> "Use":
        points = untouched_points(site)
        devices = ask(AskDevices(limit=LONGEST_PAGE)).items
        return Use(
            visited={point.id for point in points if _has_own_visit(point)},
            heard={device.id for device in devices if device.last_heard_at},
            is_a_control_room=is_a_control_room(site),
        )

    def spare(self, site: Site) -> tuple[list[Checkpoint], Device | None]:
        points = spare_points(site, self.visited)
        can_do_without = site.tagged or self.is_a_control_room
        box = spare_box(site, leaving=[point.id for point in points]) if can_do_without else None
        # A box that has been heard may be sending alarms, which need no checkpoint.
        return points, None if box is None or box.id in self.heard else box


def _has_own_visit(point: Checkpoint) -> bool:
    """Whether a point has had a visit of its own.

    A post is also given the visits of the points that cover it. Over a page of those is use enough.
    """
    visits = ask(AskVisits(checkpoint=point.id, limit=LONGEST_PAGE))
    return visits.next is not None or any(visit.via is None for visit in visits.items)


def remove_examples(use: Use, draft: Draft, *, with_box: bool) -> None:
    """Removes the examples that nobody has made their own."""
    points, box = use.spare(draft.site)
    for point in points:
        draft.remove("checkpoint", point.id)
    if box and with_box:
        draft.remove("device", box.id)
