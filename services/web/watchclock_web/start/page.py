"""What every step's view does alike: read its fields, save them, and draw itself or move on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flask import redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_siteedit.draft import Draft
from watchclock_web.context import context
from watchclock_web.forms.mistake_words import sentence
from watchclock_web.forms.typed import Mistyped
from watchclock_web.site_editor import site_editor

from .steps import STEP, step_after, steps_for

WAY_BACK = "start_step"
"""The session's key for the step that an admin was last at. base.html links to it from pages that help."""


class StepPage:
    """One request for a step. `errors` has a sentence for each refused field, and under "" for the form."""

    def __init__(self, name: str) -> None:
        self._step = STEP[name]
        self._status = 200
        self.is_sent = request.method == "POST"
        self.errors: dict[str, str] = {}

    @contextmanager
    def field(self, name: str) -> Iterator[None]:
        """A refusal in here ends the block, and is shown beside that field."""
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
            obstacle=site_editor().obstacle(),
            **variables,
        )
        return html, self._status

    def _refuse(self, field: str, words: str, status: int) -> None:
        self.errors[field] = words
        self._status = status
