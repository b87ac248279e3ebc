"""Finds the checkpoint that a label stands for, or says why there is none."""

import hashlib
import json
import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.site.model import Site
from watchclock_shared.storage.files import write_whole
from watchclock_shared.text.language import later

KNOWN_TAGS = "known-tags.json"
log = logging.getLogger("web")


def digest_of(tag: str) -> str:
    return hashlib.sha256(tag.encode()).hexdigest()[:24]


def tag_in(text: str) -> str:
    """The tag in a label's address. A program may also give the tag alone."""
    _, _, rest = text.rpartition("/t/")
    return rest.strip().rstrip("/")


@dataclass(frozen=True, slots=True)
class KnownLabel:
    """One tag's time at one checkpoint. It rests in known-tags.json."""

    digest: str
    checkpoint: str
    name: str  # the checkpoint's
    until: int | None = None  # when it was replaced; 0 if nobody noted that


class Tags:
    """Remembers a digest of every tag that the site has had, and until when it was valid.

    So a scan that waited on a phone counts where it was made, and an old label can say that it is old.
    """

    def __init__(self, data: Path) -> None:
        self._file = data / KNOWN_TAGS
        self._noted: Site | None = None
        self._labels: list[KnownLabel] = []  # in the order in which they were replaced
        with suppress(OSError, ValueError):  # without it, an old label is merely unknown
            self._labels = _read(self._file.read_bytes())

    def note(self, site: Site, now: int) -> None:
        """Takes up an edit of the site file. It may wait for the disk, so it is not for requests."""
        if site is self._noted:
            return
        self._noted = site
        valid = _labels_of(site)
        kept = {(label.digest, label.checkpoint) for label in valid}
        labels = [label for label in self._labels if label.until is not None]
        labels += [
            replace(label, until=now)
            for label in self._labels
            if label.until is None and (label.digest, label.checkpoint) not in kept
        ]
        labels += valid
        if labels != self._labels:
            self._labels = labels
            try:
                write_whole(self._file, encode(labels, list[KnownLabel]))
            except OSError as error:
                log.warning("Cannot keep a list of the site's tags: %s", error.strerror)

    def label_for(self, text: str, site: Site, now: int, age: int = 0) -> KnownLabel:
        """What it stood for `age` ago. `text` is a tag, or all that a label holds. No refusal repeats it."""
        digest = digest_of(tag_in(text))
        if tag_in(text) not in site.tagged and not self.former_checkpoint(text) and (host := _host(text)):
            if "/t/" not in text:
                raise Refusal(later("That code is not a checkpoint's label"), 404)
            if host not in (_host(site.settings.url or ""), _host(site.address or "")):
                raise Refusal(later("That label belongs to another site"), 404)
        return self.label_with_digest(digest, site, now, age)

    def label_with_digest(self, digest: str, site: Site, now: int, age: int) -> KnownLabel:
        known = [label for label in self._labels if label.digest == digest]
        for label in known:
            # One that is dated in the future was noted under a wrong clock, and must not stay valid.
            if now - age < (now if label.until is None else label.until) <= now:
                return label
        for label in _labels_of(site):
            if label.digest == digest:
                return label
        if known:
            raise Refusal(later("That label is out of date. Tell a supervisor that it needs replacing."), 404)
        raise Refusal(later("That is not one of this site's labels"), 404)

    def former_checkpoint(self, text: str) -> str | None:
        """The id of the checkpoint that a label last stood for."""
        digest = digest_of(tag_in(text))
        return next((label.checkpoint for label in reversed(self._labels) if label.digest == digest), None)


def _labels_of(site: Site) -> list[KnownLabel]:
    return [KnownLabel(digest_of(tag), point.id, point.label) for tag, point in site.tagged.items()]


def _read(content: bytes) -> list[KnownLabel]:
    """The file's first format had only each digest's checkpoint."""
    stored = json.loads(content)
    if isinstance(stored, dict):
        return [KnownLabel(digest, checkpoint, checkpoint, until=0) for digest, checkpoint in stored.items()]
    return decode(list[KnownLabel], content)


def _host(address: str) -> str:
    try:
        return urlsplit(address).netloc.lower()
    except ValueError:
        return ""
