"""Edits of the site file for requests, which must never block the event loop."""

import logging
from collections.abc import Callable
from functools import partial
from typing import cast

from flask import current_app

from watchclock_shared.errors import Refusal
from watchclock_shared.runtime.server import Threads
from watchclock_shared.site.draft import Draft
from watchclock_shared.site.editing import SiteFile, mend_it_first
from watchclock_shared.site.watch import CurrentSite

log = logging.getLogger("web")
_QUEUE_SECONDS = 20


class SiteEditor:
    """`SiteFile`, with each call made on one thread while only the request that needs it waits."""

    def __init__(self, current: CurrentSite) -> None:
        self._current = current
        self._thread = Threads(1)
        if current.file:
            try:
                current.file.finish_interrupted_edit()
            except OSError as error:
                log.warning("Cannot look for an interrupted edit of the site file: %s", error.strerror)

    def obstacle(self) -> str | None:
        """Why an edit would be refused now, for a form to say before anyone fills it in."""
        try:
            self._thread.run(self._file().check_editable, _QUEUE_SECONDS)
        except Refusal as refusal:
            return str(refusal)
        return None

    def version(self) -> str:
        """For a form to hand back as `based_on`."""
        return self._thread.run(self._file().version, _QUEUE_SECONDS)

    def edit(self, change: Callable[[Draft], None], based_on: str | None = None) -> None:
        """Once it returns, the change is in force in this service. The others follow within a second."""

        def change_if_it_can_apply(draft: Draft) -> None:
            if draft.site.id != self._current.site.id:
                raise Refusal("The site file has a new id; restart Watchclock before changing it here", 409)
            change(draft)

        self._thread.run(partial(self._file().edit, change_if_it_can_apply, based_on), _QUEUE_SECONDS)

    def _file(self) -> SiteFile:
        if self._current.file is None:
            raise Refusal("This site has no site file to change", 409)
        if self._current.error:
            raise mend_it_first(self._current.error)
        return self._current.file


def site_editor() -> SiteEditor:
    return cast(SiteEditor, current_app.extensions["site_editor"])
