"""The starter file's example points and box, and how to tell that nobody has made them their own."""

from collections.abc import Collection, Mapping

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device

from .model import Site

STARTER_ID = "my-site"
"""A new site's id is this, and some random letters that make it its own."""
STARTER_NAME = "My site"
_BOX = Device(id="box", name="AI box")
_WALKED = {
    "north-gate": "North Gate",
    "east-corner": "East Corner",
    "south-fence": "South Fence",
    "west-door": "West Door",
}
_POST = {"id": "guard-room", "name": "Guard room", "rule": "post", "threshold": "10m", "break": "15m"}
_POINTS: list[Mapping[str, object]] = [
    *({"id": point_id, "name": name, "threshold": "60m"} for point_id, name in _WALKED.items()),
    {**_POST, "covered_by": list(_WALKED)},
]
EXAMPLE_POINTS = {
    point.id: point for point in (Checkpoint.model_validate({**each, "device": _BOX.id}) for each in _POINTS)
}
"""By id. History belongs to an id, so a new point should never be given one of these."""


def ids_taken(site: Site) -> set[str]:
    """Those that no new checkpoint may get. A site that began as the starter has history for its examples."""
    return {*site.checkpoint, *(EXAMPLE_POINTS if site.id.startswith(STARTER_ID) else ())}


def is_starter(site: Site) -> bool:
    """Whether it says no more than a new starter file does, in whatever zone and with whatever secrets."""
    settings = site.settings
    return (
        settings.name == STARTER_NAME
        and settings.model_fields_set == {"id", "name", "timezone"}
        and len(untouched_points(site)) == len(site.checkpoints) == len(EXAMPLE_POINTS)
        and site.devices == [untouched_box(site)]
        and not (site.routes or site.alarms or site.watchers or site.targets or site.reports)
        and not (site.watched_sites or site.control_rooms)
        and len(site.keys) == 1
    )


def is_unused(site: Site) -> bool:
    """Whether it has yet to be given anything of its own to watch."""
    own = len(site.checkpoints) > len(untouched_points(site)) or site.devices not in (
        [],
        [untouched_box(site)],
    )
    return not (own or site.routes or site.watchers or site.targets or site.watched_sites)


def has_starters_zone(site: Site) -> bool:
    """Whether the zone is UTC, which is what a starter file or a container says when it cannot tell."""
    return site.zone.key in ("UTC", "Etc/UTC")


def untouched_points(site: Site) -> list[Checkpoint]:
    return [point for point in site.checkpoints if point == EXAMPLE_POINTS.get(point.id)]


def untouched_box(site: Site) -> Device | None:
    box = site.device.get(_BOX.id)
    return box if box and vars(box) | {"token": None} == vars(_BOX) else None


def spare_points(site: Site, visited: Collection[str]) -> list[Checkpoint]:
    """The examples that nobody has changed or checked in at, and that nothing else in the file needs."""
    spare = {
        point.id: point
        for point in untouched_points(site)
        if point.id not in visited and point.id not in site.routes_through
    }
    # The examples come last, since whether the post stays decides whether the points that cover it do.
    for point in sorted(site.checkpoints, key=lambda point: point.id in EXAMPLE_POINTS):
        if point.id not in spare:
            for needed in point.covered_by:
                spare.pop(needed, None)
    return list(spare.values())


def spare_box(site: Site, leaving: Collection[str]) -> Device | None:
    """The example box, if nothing needs it once the points `leaving` have gone."""
    box = untouched_box(site)
    if box is None:
        return None
    has_points = any(point.id not in leaving for point in site.checkpoints_on[box.id])
    has_alarms = any(alarm.device == box.id for alarm in site.alarms)
    return None if has_points or has_alarms else box
