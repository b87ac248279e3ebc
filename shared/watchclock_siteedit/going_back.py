"""The two awkward parts of going back: secrets that were replaced since, and a file with a mistake."""

import os
import stat
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import quote

from watchclock_shared.features.devices.mqtt import Broker
from watchclock_shared.site.differences import differences
from watchclock_shared.site.load import parse_site
from watchclock_shared.site.model import Site
from watchclock_shared.site.versions import Author, SiteVersions
from watchclock_shared.storage.files import sync_folder

from .draft import Draft
from .rewriting import ChangedMeanwhile, rewrite


def take_earlier(draft: Draft, content: bytes, keep_secrets: bool) -> None:
    """With `keep_secrets`, a secret that has been replaced since keeps its present value.

    One that has been removed since has no present value, so it comes back either way.
    """
    draft.replace(content)
    if not keep_secrets:
        return
    for each in differences(draft.site, parse_site(content, Path("site.toml"), Site)):
        present = each.old
        if each.field is None or present is None or each.new is None:
            continue
        entry_id = getattr(each.entry, "id", None)
        if isinstance(present, Broker):
            if each.new.user is not None:
                draft.set(each.table, entry_id, each.key, _with_login(present))
        elif not each.field.repr:
            draft.set(each.table, entry_id, each.key, present)


def put_back(real: Path, broken: bytes, good: bytes, versions: SiteVersions, author: Author) -> str:
    """Gives the name of the copy of `broken`. Call it within `turn_to_rewrite`."""
    with versions.turn():
        copy = _keep_beside(real, broken)
        try:
            rewrite(real, broken, good)
        except (OSError, ChangedMeanwhile):
            copy.unlink()
            raise
        line = f"Went back to the last good version, and kept the file with the mistake as {copy.name}"
        with suppress(OSError):  # the file is mended, and what is in force has not changed
            versions.note_again(good, author, line)
    return copy.name


def _keep_beside(real: Path, content: bytes) -> Path:
    """It is where the person who typed it will look. It holds secrets, so it is as private as the file."""
    names = (real.with_name(f"{real.name}.broken-{number}") for number in count(1))
    copy = next(each for each in names if not os.path.lexists(each))
    like = real.stat()
    descriptor = os.open(copy, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            with suppress(PermissionError):
                os.fchown(descriptor, -1, like.st_gid)
                os.fchmod(descriptor, _mode_for_copy(like, real.parent.stat()))
                os.fchown(descriptor, like.st_uid, -1)  # only root may
            file.write(content)
            file.flush()
            os.fsync(descriptor)
    except OSError:
        copy.unlink()
        raise
    sync_folder(real.parent)
    return copy


def _mode_for_copy(file: os.stat_result, folder: os.stat_result) -> int:
    """Under Compose the file's owner is not in its group, and we cannot give him the copy.

    There the folder is his and shuts everyone else out, so letting "others" read lets in only him.
    """
    is_his_alone = (
        folder.st_uid == file.st_uid and folder.st_gid == file.st_gid and not folder.st_mode & stat.S_IRWXO
    )
    lets_him_in = stat.S_IROTH if is_his_alone and file.st_uid != os.geteuid() else 0
    return stat.S_IMODE(file.st_mode) | lets_him_in


def _with_login(broker: Broker) -> str:
    login = ":".join(quote(part, safe="") for part in (broker.user, broker.password) if part)
    return f"{'mqtts' if broker.tls else 'mqtt'}://{login}{'@' if login else ''}{broker.address}"
