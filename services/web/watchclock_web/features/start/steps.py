"""The order of the steps, and what each one's view does alike.

How far a site has got is read from the site file, so any admin can resume.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from flask import redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.site.examples import STARTER_NAME, has_starters_zone, untouched_points
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_shared.site.model import Site
from watchclock_siteedit.draft import Draft
from watchclock_web.core.access.doors import door
from watchclock_web.core.context import context
from watchclock_web.features.site_file.editor import site_editor
from watchclock_web.features.site_file.forms.pickers import Mistyped
from watchclock_web.features.site_file.forms.saving import sentence

WAY_BACK = "start_step"
"""The session's key for the step that an admin was last at. base.html links to it from pages that help."""
IS_A_CONTROL_ROOM = "start_control_room"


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
    Step("sites", "Sites"),
    Step("points", "Points"),
    Step("route", "Route"),
    Step("phone", "Pushes"),
    Step("test", "Test"),
    Step("guard", "Guard"),
    Step("done", "First scan"),
    Step("ready", "Ready"),
]
STEP = {step.name: step for step in _STEPS}
_OF_A_SITE = ("points", "route", "guard", "done")
_OF_A_CONTROL_ROOM = ("sites", "ready")


def steps_for(site: Site, here: str) -> list[Step]:
    """Those that have something to ask of this site, and the one that the admin is at."""
    idle = set(_OF_A_SITE if is_a_control_room(site) else _OF_A_CONTROL_ROOM) | (
        set() if site.targets else {"test"}
    )
    if door() == "tunnel":  # he cannot see the site's own network, and it has an address
        idle.add("address")
    return [step for step in _STEPS if step.name == here or step.name not in idle]


def is_a_control_room(site: Site) -> bool:
    """Until it has a site to watch or a point of its own, only the admin's answer says so."""
    return not own_points(site) and bool(site.watched_sites or session.get(IS_A_CONTROL_ROOM))


def step_after(site: Site, here: str) -> Step:
    steps = steps_for(site, here)
    return steps[steps.index(STEP[here]) + 1]


def own_points(site: Site) -> list[Checkpoint]:
    examples = {point.id for point in untouched_points(site) if point.id not in site.routes_through}
    return [point for point in site.checkpoints if point.id not in examples]


def where_to_resume(site: Site, has_guards: bool) -> Step:
    settings = site.settings
    is_open = {
        "name": settings.name in (None, STARTER_NAME),
        "zone": has_starters_zone(site) and not settings.url,  # whoever has gone further may have meant UTC
        "address": not settings.url,
        "sites": not site.watched_sites,
        "points": not own_points(site),
        "route": not site.routes,
        "phone": not (site.targets or site.control_rooms),
        "guard": not has_guards,
    }
    steps = steps_for(site, here="")
    return next((step for step in steps if is_open.get(step.name)), steps[-1])


class StepPage:
    """One request for a step. `errors` has a sentence for each refused field, and under "" for the form."""

    def __init__(self, name: str) -> None:
        self._step = STEP[name]
        self._status = 200
        self.is_sent = request.method == "POST"
        self.errors: dict[str, str] = {}

    @contextmanager
    def field(self, name: str) -> Iterator[None]:
        """Ends the block at a refusal, and has that shown beside this field."""
        try:
            yield
        except Mistyped as mistake:
            self._refuse(name, str(mistake), 400)
        except SiteMistakes as mistakes:
            self._refuse(name, sentence(mistakes.mistakes[0]), 400)
        except Refusal as refusal:
            self._refuse("", f"{refusal}.", refusal.status)

    def save(self, change: Callable[[Draft], None]) -> None:
        site_editor().edit(change)

    def move_on(self) -> ResponseReturnValue:
        return redirect(step_after(context().site, self._step.name).path)

    def draw(self, **variables: object) -> ResponseReturnValue:
        session[WAY_BACK] = self._step.path
        steps = steps_for(context().site, self._step.name)
        index = steps.index(self._step)
        html = render_template(
            f"start_{self._step.name}.html",
            steps=steps,
            step=self._step,
            earlier=steps[index - 1] if index else None,
            later=steps[index + 1] if index + 1 < len(steps) else None,
            errors=self.errors,
            is_a_control_room=is_a_control_room(context().site),
            obstacle=site_editor().obstacle(),
            **variables,
        )
        return html, self._status

    def _refuse(self, field: str, words: str, status: int) -> None:
        self.errors[field] = words
        self._status = status
