"""Changes the site file for someone who is not typing in it, such as an admin in a browser."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from ..errors import Refusal
from ..storage.rewriting import ChangedMeanwhile, can_rewrite, rewrite, turn_to_rewrite
from .draft import Draft
from .load import parse_site, read_site_file
from .mistakes import SiteMistakes
from .model import Site
from .urls import UrlMistakes, check_urls

_CHANGED_MEANWHILE = "Someone else has just changed the site file, so nothing was saved; look and try again"


class SiteFile:
    """Each method waits for the disk, and `edit` may wait a second more for the check of targets' urls."""

    def __init__(
        self,
        path: Path,
        url_mistakes: UrlMistakes,
        on_saved: Callable[[Site, bytes], None] = lambda site, content: None,
    ) -> None:
        self._path = path
        self._url_mistakes = url_mistakes
        self._on_saved = on_saved

    def version(self) -> str:
        """For a form to hand back as `based_on`."""
        return _version(read_site_file(self._path))

    def check_editable(self) -> None:
        """Refuses, with the reason, if the file is read-only or has a mistake."""
        self._draft(read_site_file(self._path))

    def edit(self, change: Callable[[Draft], None], based_on: str | None = None) -> Site:
        """Saves what `change` does to the file as it is now, or refuses and saves nothing.

        With `based_on`, any edit since that version is a reason to refuse. Without it, other edits are
        kept, and it is for `change` to refuse if `draft.site` is not what its author saw.
        """
        try:
            with turn_to_rewrite(self._path) as real:
                old = read_site_file(real)
                if based_on not in (None, _version(old)):
                    raise ChangedMeanwhile
                draft = self._draft(old)
                change(draft)
                new = draft.content()
                site = parse_site(new, self._path, Site)
                check_urls(site, self._path, new, self._url_mistakes)
                if new != old:
                    rewrite(real, old, new)
                self._on_saved(site, new)
                return site
        except ChangedMeanwhile:
            raise Refusal(_CHANGED_MEANWHILE, 409) from None
        except OSError as error:
            raise Refusal(
                f"The site file cannot be saved ({error.strerror}), so it is unchanged", 503
            ) from None

    def finish_interrupted_edit(self) -> None:
        """Gives the file back to its owner, if a power cut came in the middle of an edit."""
        with turn_to_rewrite(self._path):
            pass

    def _draft(self, content: bytes) -> Draft:
        if not can_rewrite(self._path):
            raise Refusal(
                "The site file is read-only to Watchclock, so it cannot be changed from here. "
                "Edit it by hand, or let Watchclock's user write to it and to its folder",
                409,
            )
        try:
            return Draft(content, parse_site(content, self._path, Site))
        except SiteMistakes as mistakes:
            raise mend_it_first(mistakes.in_brief(())) from None


def mend_it_first(mistake: str) -> Refusal:
    return Refusal(f"The site file has a mistake, which must be mended by hand first. {mistake}", 409)


def _version(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
