"""Gives new content to a file that belongs to someone else, who may be editing it too.

Renaming a new file over it is safe in a power cut, but would make the file ours, and only root can give one
away. Writing into it keeps its owner, but a power cut would leave half of it. So this does both:

1. The file gets a second name, and a stand-in with the new content is renamed over the first.
2. The file itself is rewritten, while nobody is reading it.
3. It is renamed back over the stand-in.

At every instant the name leads to whole content, old or new. The file ends with the owner, group, mode,
ACL and SELinux label that it had, because it is the same file.
"""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from watchclock_shared.storage.files import sync_folder

_ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class ChangedMeanwhile(Exception):
    """Someone else has saved the file, and it is left as they saved it."""


def can_rewrite(path: Path) -> bool:
    real = path.resolve()
    may_write = os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)
    # Root may write anything, but a file that someone has made read-only is meant to stay as it is.
    return may_write and bool(real.stat().st_mode & _ANY_WRITE_BIT)


@contextmanager
def turn_to_rewrite(path: Path) -> Iterator[Path]:
    """Waits for any other rewrite, in any process, and gives the path with its symbolic links followed."""
    real = path.resolve()
    # The lock is on the folder, since the file's name leads to another file in the middle of a rewrite.
    folder = os.open(real.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        _finish_interrupted(real)
        yield real
    finally:
        os.close(folder)


def rewrite(real: Path, old: bytes, new: bytes) -> None:
    """Gives a file new content.

    Call it within `turn_to_rewrite`. After an OSError, the file still has the old content.
    """
    original = _original(real)
    stand_in = _stand_in(real)
    try:
        _write_stand_in(stand_in, new, like=real.stat())
        os.link(real, original)
        # An editor takes no lock, so this is checked as late as it can be.
        if original.read_bytes() != old or not real.samefile(original):
            raise ChangedMeanwhile
        stand_in.replace(real)
    except (OSError, ChangedMeanwhile):
        stand_in.unlink(missing_ok=True)
        original.unlink(missing_ok=True)
        raise
    if original.read_bytes() != old:  # an editor wrote into it just after that check
        original.replace(real)
        raise ChangedMeanwhile
    # The new content is saved by now. If this fails, as on a full disk, the next turn does it again.
    with suppress(OSError):
        _put_original_back(real)


def _finish_interrupted(real: Path) -> None:
    """Puts the real file back after a rewrite that was interrupted.

    After a power cut the stand-in may still be in place, and the file's owner could not edit that.
    """
    original = _original(real)
    if _stand_in(real).exists():
        _stand_in(real).unlink()
    if not original.exists():
        return
    if real.exists() and not real.samefile(original):
        _put_original_back(real)
    else:
        original.unlink()


def _write_stand_in(path: Path, content: bytes, like: os.stat_result) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        # Root's own stand-in would shut the services out. Anyone else's stays private to its writer.
        with suppress(PermissionError):
            os.fchown(file.fileno(), like.st_uid, like.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(like.st_mode))
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _put_original_back(real: Path) -> None:
    original = _original(real)
    sync_folder(real.parent)  # or a power cut could bring the original back, half rewritten
    content = real.read_bytes()
    with original.open("r+b") as file:
        file.write(content)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())
    if real.read_bytes() == content:
        original.replace(real)
    else:
        original.unlink()  # an editor has saved over the stand-in, and that is newer
    sync_folder(real.parent)


def _original(real: Path) -> Path:
    return real.with_name(f".{real.name}.original")


def _stand_in(real: Path) -> Path:
    return real.with_name(f".{real.name}.stand-in")
