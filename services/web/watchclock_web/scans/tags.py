"""Finds the checkpoint that a label stands for, or says why there is none."""

import hashlib
import json
import logging
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from watchclock_shared.errors import Refusal
from watchclock_shared.site.model import Checkpoint, Site
from watchclock_shared.storage.files import write_whole

KNOWN_TAGS = "known-tags.json"
log = logging.getLogger("web")


def digest_of(tag: str) -> str:
    return hashlib.sha256(tag.encode()).hexdigest()[:24]


def tag_in(text: str) -> str:
    """A label holds an address that ends in its tag. A program may give either."""
    _, _, rest = text.rpartition("/t/")
    return rest.strip().rstrip("/")


class Tags:
    """It remembers a digest of every tag that the site has had, so that an old label can say what it is."""

    def __init__(self, data: Path) -> None:
        self._file = data / KNOWN_TAGS
        self._noted: Site | None = None
        self._known: dict[str, str] = {}  # checkpoints' ids, by digest
        with suppress(OSError, ValueError):  # without it, an old label is merely unknown
            self._known = json.loads(self._file.read_bytes())

    def note(self, site: Site) -> None:
        """It may wait for the disk, so it is not for requests."""
        if site is self._noted:
            return
        self._noted = site
        known = self._known | {digest_of(tag): point.id for tag, point in site.tagged.items()}
        if known != self._known:
            self._known = known
            try:
                write_whole(self._file, json.dumps(known).encode())
            except OSError as error:
                log.warning("Cannot keep a list of the site's tags: %s", error.strerror)

    def checkpoint_for(self, text: str, site: Site) -> Checkpoint:
        """`text` is a tag, or all that a label holds. No refusal repeats it."""
        tag = tag_in(text)
        if point := site.tagged.get(tag):
            return point
        if digest_of(tag) not in self._known and (host := _host(text)):
            if "/t/" not in text:
                raise Refusal("That code is not a checkpoint's label", 404)
            if host != _host(site.settings.url or ""):
                raise Refusal("That label belongs to another site", 404)
        raise self._no_such_label(digest_of(tag))

    def checkpoint_with_digest(self, digest: str, site: Site) -> Checkpoint:
        for tag, point in site.tagged.items():
            if digest_of(tag) == digest:
                return point
        raise self._no_such_label(digest)

    def former_checkpoint(self, text: str) -> str | None:
        """The id of the checkpoint that a label used to stand for."""
        return self._known.get(digest_of(tag_in(text)))

    def _no_such_label(self, digest: str) -> Refusal:
        if digest in self._known:
            return Refusal("That label is out of date. Tell a supervisor that it needs replacing.", 404)
        return Refusal("That is not one of this site's labels", 404)


def _host(address: str) -> str:
    try:
        return urlsplit(address).netloc.lower()
    except ValueError:
        return ""
