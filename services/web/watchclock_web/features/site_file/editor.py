"""Edits of the site file for requests, which must never block the event loop."""

import logging
from collections.abc import Callable, Collection
from functools import partial

from watchclock_shared.errors import Refusal
from watchclock_shared.runtime.server import Threads
from watchclock_shared.site.versions import Author, Version
from watchclock_shared.site.watch import CurrentSite
from watchclock_siteedit.draft import Draft
from watchclock_siteedit.editing import Preview, SiteFile, mend_it_first
from watchclock_web.core.access.callers import caller
from watchclock_web.core.context import context

log = logging.getLogger("web")
_QUEUE_SECONDS = 20


class SiteEditor:
    """`SiteFile`, with each call made on one thread while only the request that needs it waits."""

    def __init__(self, current: CurrentSite) -> None:
        self._current = current
        self._thread = Threads(1)
        if current.source:
            try:
                SiteFile(*current.source).finish_interrupted_edit()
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
        """The file's version, for a form to hand back as `based_on`."""
        return self._thread.run(self._file().version, _QUEUE_SECONDS)

    def edit(self, change: Callable[[Draft], None], based_on: str | None = None) -> None:
        """Makes a change to the site file.

        Once it returns, the change is in force in this service. The others follow within a second. History
        puts it down to whoever made the present request.
        """
        edit = partial(self._file().edit, partial(self._if_it_can_apply, change), based_on, _author())
        self._thread.run(edit, _QUEUE_SECONDS)

    def preview(self, change: Callable[[Draft], None], based_on: str | None = None) -> Preview:
        preview = partial(self._file().preview, partial(self._if_it_can_apply, change), based_on)
        return self._thread.run(preview, _QUEUE_SECONDS)

    def versions(self) -> list[Version]:
        """Those that the site can go back to, newest first. The first is the one in force."""
        versions = self._current.source and self._current.source.versions
        return self._thread.run(versions.kept, _QUEUE_SECONDS) if versions else []

    def preview_going_back(self, version_id: str, keep_secrets: bool = False) -> Preview:
        preview = partial(self._file().preview_going_back, version_id, keep_secrets)
        return self._thread.run(preview, _QUEUE_SECONDS)

    def version_to_put_right(self) -> str:
        """The version to hand to `put_back_last_good`. It refuses if the file is read-only."""
        return self._thread.run(self._file_even_if_broken().version_to_put_right, _QUEUE_SECONDS)

    def is_missing(self) -> bool:
        return self._current.source is not None and self._file_even_if_broken().is_missing()

    def put_back_last_good(self, based_on: str) -> str | None:
        """Gives the name under which the file with the mistake is kept, if there was such a file."""
        put_back = partial(self._file_even_if_broken().put_back_last_good, _author(), based_on)
        return self._thread.run(put_back, _QUEUE_SECONDS)

    def go_back(
        self,
        version_id: str,
        based_on: str | None = None,
        reviving: Collection[str] = (),
        keep_secrets: bool = False,
    ) -> None:
        """Raises `WouldRevive` unless `reviving` has all of the preview's `revived`."""
        go_back = partial(self._file().go_back, version_id, _author(), based_on, reviving, keep_secrets)
        self._thread.run(go_back, _QUEUE_SECONDS)

    def _if_it_can_apply(self, change: Callable[[Draft], None], draft: Draft) -> None:
        if draft.site.id != self._current.site.id:
            raise Refusal("The site file has a new id; restart Watchclock before changing it here", 409)
        change(draft)

    def _file(self) -> SiteFile:
        file = self._file_even_if_broken()
        if self._current.error and file.is_missing():
            raise Refusal("The site file has been deleted, and must be put back first", 409)
        if self._current.error:
            raise mend_it_first(self._current.error)
        return file

    def _file_even_if_broken(self) -> SiteFile:
        if self._current.source is None:
            raise Refusal("This site has no site file to change", 409)
        return SiteFile(*self._current.source)


def _author() -> Author:
    """The login itself, even a shared one: the right to edit is its own, and not that of a chosen guard."""
    login = caller()
    return Author(login.name, login.author_id)


def site_editor() -> SiteEditor:
    return context().part(SiteEditor)
