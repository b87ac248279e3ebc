"""The order of the steps. How far a site has got is read from the site file, so any admin can resume."""

from dataclasses import dataclass

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.site.examples import (
    STARTER_NAME,
    has_starters_zone,
    spare_box,
    spare_points,
    untouched_points,
)
from watchclock_shared.site.model import Site


@dataclass(frozen=True)
class Step:
    name: str
    title: str

    @property
    def path(self) -> str:
        return f"/start/{self.name}"


_STEPS = [
    Step("name", "Name"),
    Step("zone", "Time zone"),
    Step("address", "Address"),
    Step("points", "Points"),
    Step("examples", "Examples"),
    Step("route", "Route"),
    Step("phone", "Phone"),
    Step("test", "Test"),
    Step("done", "What next"),
]
STEP = {step.name: step for step in _STEPS}


def steps_for(site: Site, here: str) -> list[Step]:
    """Those that have something to ask of this site, and the one that the admin is at."""
    has_examples = untouched_points(site) or spare_box(site, leaving=())
    is_idle = {"examples": not has_examples, "test": not site.targets}
    return [step for step in _STEPS if step.name == here or not is_idle.get(step.name)]


def step_after(site: Site, here: str) -> Step:
    steps = steps_for(site, here)
    return steps[steps.index(STEP[here]) + 1]


def own_points(site: Site) -> list[Checkpoint]:
    examples = {point.id for point in untouched_points(site) if point.id not in site.routes_through}
    return [point for point in site.checkpoints if point.id not in examples]


def where_to_resume(site: Site) -> Step:
    settings = site.settings
    is_open = {
        "name": settings.name in (None, STARTER_NAME),
        "zone": has_starters_zone(site) and not settings.url,  # whoever has gone further may have meant UTC
        "address": not settings.url,
        "points": not own_points(site),
        "examples": bool(spare_points(site, visited=())) and not site.routes,
        "route": not site.routes,
        "phone": not site.targets,
    }
    return next((STEP[name] for name in is_open if is_open[name]), STEP["done"])
