"""Files that must be whole after a power cut, and private."""

import fcntl
import os
import secrets
from pathlib import Path
from typing import IO

from ..errors import Refusal


def sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def sync_file(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


def write_whole(path: Path, content: bytes, mode: int = 0o600, replace: bool = True) -> None:
    """Readers see the old file or the new one, never a part. Without `replace`, the first writer wins."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replace:
            draft.replace(path)
        else:
            os.link(draft, path)
        sync_folder(path.parent)
    except FileExistsError:
        pass
    finally:
        draft.unlink(missing_ok=True)


def lasting_secret(path: Path) -> str:
    """The secret in that file, which whichever service asks first makes."""
    if not path.exists():
        write_whole(path, secrets.token_hex(32).encode(), replace=False)
    return path.read_text().strip()


def is_claimed(data: Path, service: str) -> bool:
    try:
        claim(data, service).close()
    except Refusal:
        return True
    return False


def claim(data: Path, service: str) -> IO[bytes]:
    """Holds a service's files until the result is closed or the process dies."""
    lock = (data / f"{service}.lock").open("ab")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise Refusal(f"Watchclock's {service} is already running on {data}; stop it first") from None
    return lock
