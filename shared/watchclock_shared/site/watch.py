"""Follows the site file as it is edited, and falls back on the last good one."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.files import write_whole
from watchclock_shared.time.clock import wall_time

from .load import load_site, parse_site, read_site_file
from .mistakes import Mistake, SiteMistakes
from .model import Site
from .urls import UrlMistakes, UrlsUnchecked, check_urls, urls_in
from .versions import LAST_GOOD as LAST_GOOD
from .versions import SiteVersions

log = logging.getLogger("site")
_POLLS_BETWEEN_TRIES = 20


class SiteSource(NamedTuple):
    """Where the site in force comes from, for whoever would change it."""

    path: Path
    url_mistakes: UrlMistakes
    versions: SiteVersions
    on_saved: Callable[[Site, bytes], None]


@dataclass
class CurrentSite:
    """The site in force, and the mistake in the file if that has kept a newer one out.

    A reload replaces `site`, so services notice one by comparing identity.
    """

    site: Site
    error: str | None = None
    source: SiteSource | None = field(default=None, compare=False)
    """A simulation has none."""


class SiteWatch:
    """Keeps `current` in step with the site file, each time that it is polled.

    It keeps a copy of the last file that loaded, so that a typing mistake followed by a restart does not
    leave the site unwatched. `id_to_use` is asked once, at the start: given the id that we would take, it
    answers with that, or with the one that other running services are still on.
    """

    def __init__(
        self,
        path: Path,
        data: Path,
        url_mistakes: UrlMistakes,
        id_to_use: Callable[[str], str] = lambda wanted: wanted,
        wall: Callable[[], int] = wall_time,
    ) -> None:
        self._path = path
        self._data = data
        self._copy = data / LAST_GOOD
        self._url_mistakes = url_mistakes
        self._seen = self._signature()  # at the last poll
        self._tried: tuple[int, ...] | None = self._seen  # at the last load, good or bad
        self._loading = threading.Lock()  # an edit is saved on another thread than the one that polls
        self._versions = SiteVersions(data, wall)
        source = SiteSource(path, url_mistakes, self._versions, on_saved=self._take_saved)
        self._polls_until_retry: int | None = None
        self.waiting_id: str | None = None
        """The file's id, while nothing but that keeps the file out."""
        try:
            site, content = self._read()
        except Refusal as mistake:
            if not self._copy.exists():
                raise
            site = self._last_good()
            self.current = CurrentSite(self._with_address(_with_id(site, id_to_use(site.id))), source=source)
            self._keep_last_good(mistake)
            return
        running_id = id_to_use(site.id)
        in_force = site if running_id == site.id else self._last_good_or(site)
        self.current = CurrentSite(self._with_address(_with_id(in_force, running_id)), source=source)
        self._take(site, content, at_start=True)

    def poll(self) -> None:
        """Loads a change once it has held still for two polls, since editors save in steps."""
        with self._loading:
            self._poll()
            self.current.site = self._with_address(self.current.site)

    def _take_saved(self, site: Site, content: bytes) -> None:
        """Takes up our own edit at once. It is known to be whole and good, so it need not wait for a poll."""
        with self._loading:
            self._take(site, content)
            self._tried = None  # so that the next poll finds any edit by hand that came just after it

    def _poll(self) -> None:
        before = self._seen
        self._seen = self._signature()
        still_changing = self._seen != before
        if self._polls_until_retry:
            self._polls_until_retry -= 1
        if still_changing or (self._seen == self._tried and self._polls_until_retry != 0):
            return
        self._tried = self._seen
        self._polls_until_retry = None
        self.waiting_id = None
        try:
            self._take(*self._read())
        except Refusal as mistake:
            self._keep_last_good(mistake)
        if not self.current.error:
            log.info("Reloaded %s", self._path)

    def _signature(self) -> tuple[int, ...]:
        try:
            status = self._path.stat()
        except OSError:
            return ()
        return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    def _read(self) -> tuple[Site, bytes]:
        content = read_site_file(self._path)
        site = parse_site(content, self._path, Site)
        if site.targets or site.reports:
            check_urls(site, self._path, content, self._url_mistakes, accepted=self._urls_in_last_good())
        return site, content

    def _take(self, site: Site, content: bytes, at_start: bool = False) -> None:
        if site.id != self.current.site.id:
            self.waiting_id = site.id
            remedy = "a new id moves every MQTT topic, so all four services must restart to apply it"
            mistake = Mistake(("site", "id"), remedy)
            self._keep_last_good(SiteMistakes(self._path, content.decode("utf-8-sig"), [mistake]))
            return
        try:
            is_still_in_file = self._keep_copies(site, content, at_start)
        except OSError as error:
            log.warning("Cannot keep a copy of the site file: %s", error.strerror)
            self._polls_until_retry = _POLLS_BETWEEN_TRIES
        else:
            # The file was saved again while we read it, and the next polls will find that.
            if not is_still_in_file and not at_start:
                return
        self.current.site = self._with_address(site)
        self.current.error = None

    def _with_address(self, site: Site) -> Site:
        if site.tunnel is None:
            return site
        from watchclock_shared.features.tunnel.notes import proven_offer

        offer = proven_offer(site, self._data)
        return site.with_tunnel_address(offer.url if offer else None)

    def _keep_copies(self, site: Site, content: bytes, at_start: bool) -> bool:
        """Notes the version and keeps the last good copy.

        It gives False, and does neither, if the file moved on.
        """
        with self._versions.turn():
            if self._path.read_bytes() != content:
                return False
            try:
                self._versions.note(site, content, unwatched=self._path.stat() if at_start else None)
            finally:  # a restart and a backup need this copy, even if the version cannot be kept
                if not self._copy.exists() or self._copy.read_bytes() != content:
                    write_whole(self._copy, content)
        return True

    def _last_good(self) -> Site:
        return load_site(self._copy)

    def _last_good_or(self, site: Site) -> Site:
        try:
            return self._last_good()
        except Refusal:
            return site

    def _urls_in_last_good(self) -> set[tuple[str, str]]:
        """The urls that need no check, so that a bad one which an older release let in does not stop the
        site.
        """
        try:
            return urls_in(self._last_good())
        except Refusal:
            return set()

    def _keep_last_good(self, mistake: Refusal) -> None:
        if isinstance(mistake, UrlsUnchecked):
            self._polls_until_retry = _POLLS_BETWEEN_TRIES
        shown = logged = str(mistake)
        if isinstance(mistake, SiteMistakes):
            public_ids = _ids(self.current.site)
            shown = mistake.in_brief(public_ids)
            logged = mistake.naming(public_ids)
        self.current.error = shown
        log.error("Keeping the last good site file. %s", logged)


def _ids(site: Site) -> set[str]:
    return {
        *site.device,
        *site.checkpoint,
        *site.watcher,
        *site.watched_site,
        *site.control_room,
        *site.target,
        *site.report,
        *(key.id for key in site.keys),
    }


def _with_id(site: Site, site_id: str) -> Site:
    if site.id == site_id:
        return site
    return site.model_copy(update={"settings": site.settings.model_copy(update={"id": site_id})})
