"""An older backup can hold only those blocks of its ledger that differ from a whole backup's.

Most of a ledger is photographs, which never change, so a week of backups then takes little more room than
one. A thin backup rests on one whole backup, never on another thin one, so any thin one may be deleted.
"""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from heapq import merge
from itertools import zip_longest
from pathlib import Path
from typing import IO

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.storage.disk import Disk
from watchclock_timer.schema import SCHEMA as LEDGER

from .backup import new_file

CONTENTS = "ledger.json"
_BLOCKS = "ledger.blocks"
_BLOCK = 4096  # SQLite's page, which a copy of a database leaves in its place
UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error)

Identity = tuple[int, int]
"""A ledger's size and CRC-32, which a zip file gives without being unpacked."""


@dataclass(frozen=True)
class _Contents:
    """What a thin backup says of its ledger. It rests there as ledger.json."""

    ledger: Identity
    base: Identity  # the ledger of the whole backup that it rests on
    base_name: str
    blocks: list[int]  # the numbers of those that it holds, in order


def is_whole(path: Path) -> bool:
    return _identity(path) is not None


def thin(whole: Path, base: Path, others: Sequence[Path]) -> None:
    """Makes a whole backup rest on `base`, and with it those of `others` that rested on it.

    It stays whole if the two have little in common, as after a ledger was started afresh.
    """
    ledger, base_ledger = _identity(whole), _identity(base)
    if ledger is None or base_ledger is None:
        return
    pairs = zip_longest(_blocks_of(whole), _blocks_of(base))
    changed = {number for number, (ours, theirs) in enumerate(pairs) if ours and ours != theirs}
    size, _ = ledger
    if 2 * len(changed) * _BLOCK > min(size, Disk.under(whole.parent).free):
        return
    # It is thinned last, so that a power cut leaves each of them resting on something whole.
    with new_file(whole) as draft:
        contents = _Contents(ledger, base_ledger, base.name, sorted(changed))
        blocks = (block for number, block in enumerate(_blocks_of(whole)) if number in changed)
        _write(whole, contents, blocks, draft)
        for path, before in resting_on(whole, others).items():
            _move(path, before, Path(draft.name), contents)


def rebuild_ledger(file: Path, name: str, folders: Iterable[Path], target: Path) -> None:
    """Writes a thin backup's ledger. Its whole backup is looked for in those folders, under any name."""
    contents = _contents(file)
    candidates = (path for folder in folders for path in folder.glob("*.zip"))
    base = next((path for path in candidates if _identity(path) == contents.base), None)
    if base is None:
        raise Refusal(
            f"{name} holds only what differs from a later backup, and needs {contents.base_name} "
            "in the same folder; nothing was changed"
        )
    size, crc = contents.ledger
    with target.open("w+b") as ledger:
        ledger.writelines(_blocks_of(base))
        for number, block in _held_by(file, contents):
            ledger.seek(number * _BLOCK)
            ledger.write(block)
        ledger.truncate(size)
        ledger.seek(0)
        found = 0
        for piece in iter(partial(ledger.read, 2**20), b""):
            found = zlib.crc32(piece, found)
    if found != crc:
        raise zipfile.BadZipFile("its ledger does not come out as it was")


def _move(path: Path, before: _Contents, middle: Path, of_middle: _Contents) -> None:
    """Has a thin backup rest on what its own base, whose thin form is `middle`, now rests on."""
    size, _ = before.ledger
    inherited = {number for number in of_middle.blocks if number * _BLOCK < size} - set(before.blocks)
    after = _Contents(
        before.ledger, of_middle.base, of_middle.base_name, sorted([*before.blocks, *inherited])
    )
    theirs = (each for each in _held_by(middle, of_middle) if each[0] in inherited)
    with new_file(path) as draft:
        _write(path, after, (block for _, block in merge(_held_by(path, before), theirs)), draft)


def _write(source: Path, contents: _Contents, blocks: Iterable[bytes], output: IO[bytes]) -> None:
    """A thin backup with those blocks, and with all the other files of `source`."""
    with (
        zipfile.ZipFile(source) as old,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            if name not in (LEDGER.filename, CONTENTS, _BLOCKS):
                with old.open(name) as reading, new.open(name, "w", force_zip64=True) as writing:
                    shutil.copyfileobj(reading, writing)
        with new.open(_BLOCKS, "w", force_zip64=True) as writing:
            writing.writelines(blocks)
        new.writestr(CONTENTS, encode(contents))
    output.flush()
    written = source.stat()
    os.utime(output.fileno(), ns=(written.st_atime_ns, written.st_mtime_ns))  # its age is that of its ledger


def resting_on(whole: Path, others: Iterable[Path]) -> dict[Path, _Contents]:
    """Those of `others` that are thin, and need that whole backup."""
    ledger = _identity(whole)
    found = {}
    for path in others:
        with suppress(*UNREADABLE):
            if (contents := _contents(path)).base == ledger:
                found[path] = contents
    return found


def _identity(path: Path) -> Identity | None:
    """The identity of a whole backup's ledger. None for any other file."""
    with suppress(*UNREADABLE), zipfile.ZipFile(path) as archive:
        ledger = archive.getinfo(LEDGER.filename)
        return (ledger.file_size, ledger.CRC)
    return None


def _contents(path: Path) -> _Contents:
    with zipfile.ZipFile(path) as archive:
        return decode(_Contents, archive.read(CONTENTS))


def _held_by(path: Path, contents: _Contents) -> Iterator[tuple[int, bytes]]:
    return zip(contents.blocks, _blocks_of(path, _BLOCKS), strict=True)


def _blocks_of(path: Path, name: str = LEDGER.filename) -> Iterator[bytes]:
    with zipfile.ZipFile(path) as archive, archive.open(name) as file:
        while piece := file.read(256 * _BLOCK):
            yield from (piece[start : start + _BLOCK] for start in range(0, len(piece), _BLOCK))
