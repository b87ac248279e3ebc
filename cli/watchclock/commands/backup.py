"""Writes a backup: a zip file with consistent copies of the databases, the site file and the keys."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from watchclock.options import Options
from watchclock_ingest.schema import SCHEMA as SPOOL
from watchclock_shared.errors import Refusal
from watchclock_shared.features.tunnel.notes import TunnelNote
from watchclock_shared.site.versions import LAST_GOOD, VERSIONS, SiteVersions
from watchclock_shared.storage.alchemy import StorageError
from watchclock_shared.storage.database import Schema, check, copy_database, explain
from watchclock_shared.storage.disk import Disk
from watchclock_shared.storage.files import sync_folder
from watchclock_shared.storage.inbox import Inbox
from watchclock_shared.storage.pictures import picture_folder
from watchclock_shared.storage.presence import is_lost, missing
from watchclock_timer.schema import SCHEMA as LEDGER
from watchclock_web.core.tags import KNOWN_TAGS
from watchclock_web.schema import SCHEMA as USERS

# The spool is copied before the ledger. The spool drops a record once the ledger has it, so in the other
# order a record could be in neither copy.
# The notifier's database is left out: after a restore it starts from the standing alerts that nobody was
# told of.
DATABASES = (SPOOL, LEDGER, USERS)
KEYS = ("sessions.key", "links.key")
NOTES = (KNOWN_TAGS, TunnelNote.filename)
SITE_FILE = "site.toml"


def has_room_for_backup(data: Path) -> bool:
    """Whether the disk can hold both a copy of the ledger and the zip file, as it must meanwhile."""
    disk = Disk.under(data)
    needed = 2 * (data / LEDGER.filename).stat().st_size
    return disk.free - needed >= disk.reserve


def write_backup(options: Options, output: IO[bytes], pictures: bool) -> None:
    data = options.data
    for schema in DATABASES:
        # Backups without it would, night by night, displace those that can bring it back.
        if is_lost(data / schema.filename):
            raise Refusal(missing(data / schema.filename))
    if not (data / LEDGER.filename).exists():
        raise Refusal(f"There is no ledger in {data}; point --data at the site's folder")
    with (
        TemporaryDirectory(prefix=".backup-", dir=data) as scratch,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        # First, since a scan leaves the inbox once the spool has it.
        for path in Inbox(data).waiting():
            with suppress(FileNotFoundError):
                archive.write(path, f"inbox/{path.name}")
        for schema in DATABASES:
            if (data / schema.filename).exists():
                _add_database(archive, schema, data, Path(scratch))
        files = {SITE_FILE: data / LAST_GOOD}
        files |= {name: data / name for name in (*KEYS, *NOTES)}
        files |= {f"{VERSIONS}/{path.name}": path for path in SiteVersions(data).files()}
        if pictures:
            files |= {f"pictures/{path.name}": path for path in picture_folder(data).glob("[0-9a-f]*")}
        for name, path in files.items():
            # A key may not have been made yet, and an old picture may be deleted while we work.
            with suppress(FileNotFoundError):
                archive.write(path, name)


def write_backup_file(options: Options, path: Path, pictures: bool) -> None:
    with new_file(path) as output:
        write_backup(options, output, pictures)


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """A file to write, which gets that name only once it is whole and on the disk."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as output:
            yield output
            output.flush()
            os.fsync(output.fileno())
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _add_database(archive: zipfile.ZipFile, schema: Schema, data: Path, scratch: Path) -> None:
    original = data / schema.filename
    copy = scratch / schema.filename
    check(original, schema, thorough=True)
    try:
        copy_database(original, copy)
    except StorageError as error:
        raise Refusal(explain(error, str(copy))) from None
    archive.write(copy, schema.filename)
    copy.unlink()
