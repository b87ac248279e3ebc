"""The site file's versions, in a folder that every service shares.

Whichever service first takes up an edit notes it here, and the timer copies the notes into History. So
an edit is recorded whatever was down when it was made. Each version is a note and, while there is room,
a compressed copy of the file. The note is written last, and a copy without one counts for nothing.
"""

import fcntl
import gzip
import hashlib
import os
import secrets
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.storage.files import sync_folder, write_whole
from watchclock_shared.time.clock import wall_time

from .changes import say_changes, say_changes_by_place
from .load import parse_site
from .model import Site

LAST_GOOD = "last-good-site.toml"
VERSIONS = "site-versions"
NOTES_KEPT = 1000
COPIES_KEPT = 100
COPIES_BYTES = 10 * 2**20


@dataclass(frozen=True)
class Author:
    """Who made a change. `id` is a command's `author_id`, if they have one."""

    name: str
    id: str | None = None


BY_HAND = Author("by hand")


@dataclass(frozen=True, kw_only=True)
class Version:
    """The note of one version, which holds no secret. The first has no `lines`, since nothing changed."""

    id: str  # ids sort from oldest to newest, whatever the clock has done
    at: int  # by the computer's clock
    author: Author = BY_HAND
    lines: list[str] = field(default_factory=list)
    lines_by_place: dict[str, list[str]] = field(default_factory=dict)  # by checkpoint's id or `route_key`


@dataclass
class _Signature:
    """Who is about to save an edit, so that it keeps its author if another service has to note it."""

    digest: str
    author: Author
    at: int
    remark: str | None


class SiteVersions:
    """Each method waits for the disk, and may raise OSError."""

    def __init__(self, data: Path, wall: Callable[[], int] = wall_time) -> None:
        self._data = data
        self._folder = data / VERSIONS
        self._signature = self._folder / "signature"
        self._wall = wall

    def ids(self) -> list[str]:
        """The ids of all versions, oldest first."""
        return sorted(path.stem for path in self._folder.glob("[0-9]*.json"))

    def get(self, version_id: str) -> Version | None:
        """One version's note, or None if it has been dropped or damaged."""
        try:
            return decode(Version, self._note(version_id).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def kept(self) -> list[Version]:
        """Those that the site can go back to, newest first. The first is the one in force."""
        with_copies = [each for each in reversed(self.ids()) if self._copy(each).exists()]
        return [version for version in map(self.get, with_copies) if version]

    def content(self, version_id: str) -> bytes:
        if version_id in self.ids() and (content := self._read_copy(version_id)):
            return content
        raise Refusal("That version of the site file is no longer kept", 404)

    def last_good(self) -> bytes:
        """The file that the services are using, while the real one has a mistake."""
        return (self._data / LAST_GOOD).read_bytes()

    def files(self) -> list[Path]:
        """The files that a backup needs. Each copy comes before its note."""
        return sorted(self._folder.glob("[0-9]*"))

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits for every other process. Hold it to `sign` or to `note`."""
        if not self._folder.exists():
            self._folder.mkdir(0o700, exist_ok=True)
            self._hand_over(self._folder)
            sync_folder(self._data)
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def sign(self, content: bytes, author: Author, remark: str | None = None) -> None:
        """Says who is about to give the site file that content. `remark` is the summary's first line."""
        self._write(self._signature, encode(_Signature(_digest(content), author, self._wall(), remark)))

    def unsign(self) -> None:
        self._signature.unlink(missing_ok=True)

    def note(self, site: Site, content: bytes, unwatched: os.stat_result | None = None) -> None:
        """Makes this the newest version, unless it already is.

        `unwatched` is the file's status, if it may have been saved long ago while nothing was running.
        """
        latest_id, before = self._latest()
        if latest_id is None:
            self._add(content, Version(id=self._new_id(), at=self._wall()))
        elif before != content:
            self._note_change(latest_id, before, site, content, unwatched)
        self.unsign()

    def note_again(self, content: bytes, author: Author, line: str) -> None:
        """Notes something that was done to the file, though what is in force stays the same."""
        self._add(content, Version(id=self._new_id(), at=self._wall(), author=author, lines=[line]))

    def _note_change(
        self, latest_id: str, before: bytes, site: Site, content: bytes, unwatched: os.stat_result | None
    ) -> None:
        try:
            old = parse_site(before, self._copy(latest_id), Site)
            lines = say_changes(old, site)
        except Refusal:
            old = site
            lines = ["What changed is not known, since the version before cannot be read"]
        if not lines:
            self._write(self._copy(latest_id), gzip.compress(content))  # only comments or spelling differ
            return
        signature = self._signature_on(content)
        if signature and signature.remark:
            lines = [signature.remark, *lines]
        version = Version(
            id=self._new_id(),
            at=signature.at if signature else self._saved_at(unwatched, self.get(latest_id)),
            author=signature.author if signature else BY_HAND,
            lines=lines,
            lines_by_place=say_changes_by_place(old, site),
        )
        self._add(content, version)

    def _latest(self) -> tuple[str | None, bytes]:
        """The newest version's id and content.

        With no copy here, as after an upgrade, it is the last good file.
        """
        ids = self.ids()
        if ids and (content := self._read_copy(ids[-1])):
            return ids[-1], content
        last_good = self._data / LAST_GOOD
        if not last_good.exists():
            return (ids[-1] if ids else None), b""
        content = last_good.read_bytes()
        first = Version(id=self._new_id(), at=min(last_good.stat().st_mtime_ns // 10**6, self._wall()))
        self._add(content, first)
        return first.id, content

    def _saved_at(self, unwatched: os.stat_result | None, latest: Version | None) -> int:
        if unwatched is None:
            return self._wall()
        written_at = unwatched.st_mtime_ns // 10**6
        # An old file that was moved into place keeps its date. Then only its status says when it came.
        if latest and written_at < latest.at:
            written_at = unwatched.st_ctime_ns // 10**6
        return min(written_at, self._wall())

    def _signature_on(self, content: bytes) -> _Signature | None:
        try:
            signature = decode(_Signature, self._signature.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return signature if signature.digest == _digest(content) else None

    def _new_id(self) -> str:
        """An id that starts with the time, so that a backup's versions fall into place among those here."""
        latest = max((int(each.partition("-")[0]) for each in self.ids()), default=0)
        return f"{max(self._wall(), latest + 1):015d}-{secrets.token_hex(4)}"

    def _add(self, content: bytes, version: Version) -> None:
        self._write(self._copy(version.id), gzip.compress(content))
        self._write(self._note(version.id), encode(version))
        self._drop_the_oldest()

    def _drop_the_oldest(self) -> None:
        ids = self.ids()
        for each in ids[:-NOTES_KEPT]:
            self._note(each).unlink()
        wanted = set(ids[-COPIES_KEPT:])
        size = 0
        for copy in sorted(self._folder.glob("[0-9]*.gz"), reverse=True):
            size += copy.stat().st_size
            if copy.stem not in wanted or (size > COPIES_BYTES and copy.stem != ids[-1]):
                copy.unlink()
        for unfinished in self._folder.glob(".*.part"):
            unfinished.unlink()

    def _read_copy(self, version_id: str) -> bytes | None:
        try:
            return gzip.decompress(self._copy(version_id).read_bytes())
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
            return None

    def _write(self, path: Path, content: bytes) -> None:
        write_whole(path, content)
        self._hand_over(path)

    def _hand_over(self, path: Path) -> None:
        """What a command run as root leaves here must not shut the services out."""
        owner = self._data.stat()
        with suppress(PermissionError):
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def _note(self, version_id: str) -> Path:
        return self._folder / f"{version_id}.json"

    def _copy(self, version_id: str) -> Path:
        return self._folder / f"{version_id}.gz"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
