"""Brings back a backup, or gives up one database on purpose.

A backup is checked whole before anything is moved, and nothing is deleted.
"""

import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC
from pathlib import Path
from tempfile import TemporaryDirectory

from watchclock.options import Options
from watchclock_ingest.schema import SCHEMA as SPOOL
from watchclock_notifier.schema import SCHEMA as DELIVERIES
from watchclock_shared.errors import Refusal
from watchclock_shared.site.load import load_site
from watchclock_shared.site.versions import LAST_GOOD, Author, SiteVersions
from watchclock_shared.storage.database import Damaged, Schema, check, is_sound
from watchclock_shared.storage.files import claim, sync_file, sync_folder, write_whole
from watchclock_shared.storage.presence import expect, stop_expecting
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.instants import local
from watchclock_shared.vocabulary import SERVICES
from watchclock_timer.restoring import (
    highest_number_used,
    mark_restored,
    tell_of_fresh_start,
    tell_of_restore,
)
from watchclock_timer.schema import SCHEMA as LEDGER
from watchclock_web.core.tags import KNOWN_TAGS
from watchclock_web.schema import SCHEMA as USERS

from .backup import DATABASES, KEYS, NOTES, SITE_FILE
from .live_spool import can_keep_spool, empty_spool_into_ledger
from .thin_backups import CONTENTS, rebuild_ledger

_IN_FOLDERS = re.compile(
    r"pictures/[0-9a-f]{64}\.\w+|inbox/[\w-]+\.json|site-versions/[0-9]+-[0-9a-f]+\.(?:json|gz)"
)


def restore_backup(options: Options, file: Path, force: bool) -> str:
    """Returns what to tell the user."""
    data = options.data
    config = options.config
    aside = aside_folder(data, "restore")
    with _unpacked(file, data) as staged:
        site = (staged / SITE_FILE).read_bytes()
        site_differs = config.exists() and config.read_bytes() != site
        if not force and database_files(data, (*DATABASES, DELIVERIES)):
            raise _needs_force(data)
        if not force and site_differs:
            raise _needs_force(config)

        mark_restored(staged, wall_time())
        book = tell_of_restore(data, staged, wall_time())
        replaced = [*DATABASES, DELIVERIES]
        keeps_spool = can_keep_spool(data, staged)
        if keeps_spool:
            empty_spool_into_ledger(staged)
            replaced.remove(SPOOL)
        labels = _labels_that_change(data, staged)
        if site_differs:
            aside.mkdir()
            shutil.copyfile(config, aside / SITE_FILE)
        if site_differs or not config.exists():
            config.parent.mkdir(parents=True, exist_ok=True)
            write_whole(config, site)
        set_aside(database_files(data, replaced), aside)
        _move_in(staged, data)
        versions = SiteVersions(data)
        with versions.turn():
            versions.sign(site, Author("watchclock restore"))
    if keeps_spool:
        outcome = "What waits in the spool is judged at the next start, and the time that was lost is blind."
    else:
        outcome = "The time since the backup counts as blind."
    if book:
        outcome += f"\nThe occurrence book now says: {book}"
    return f"Restored. {outcome}{labels}{where_it_went(aside)}"


def restore_users(data: Path, file: Path, force: bool) -> str:
    """Brings back the accounts alone, so that losing them costs no history. Returns what to tell the user."""
    aside = aside_folder(data, "restore")
    with _unpacked(file, data) as staged:
        users = staged / USERS.filename
        if not users.exists():
            raise Refusal(f"{file} holds no accounts; nothing was changed")
        in_the_way = database_files(data, [USERS])
        if in_the_way and not force:
            raise _needs_force(data / USERS.filename)
        sync_file(users)
        set_aside(in_the_way, aside)
        users.replace(data / USERS.filename)
        sync_folder(data)
    return f"Restored the accounts.{where_it_went(aside)}"


def _labels_that_change(data: Path, staged: Path) -> str:
    """A label that was put up after the backup stops working, and the one that it replaced works again."""
    try:
        live = load_site(data / LAST_GOOD)
        restored = load_site(staged / SITE_FILE)
    except Refusal:
        return ""
    names = ", ".join(point.label for tag, point in live.tagged.items() if tag not in restored.tagged)
    if not names:
        return ""
    return f"\nLabels newer than the backup no longer work, so replace and print them: {names}."


def _needs_force(what: Path) -> Refusal:
    return Refusal(f"That would replace what is in {what}; pass --force to set it aside and go on")


@contextmanager
def _unpacked(file: Path, data: Path) -> Iterator[Path]:
    """The folder that the backup has been unpacked in."""
    data.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        # This is refused if a service is running, and keeps any from starting meanwhile.
        for service in SERVICES:
            held.enter_context(claim(data, service))
        staged = Path(held.enter_context(TemporaryDirectory(prefix=".restore-", dir=data)))
        _unpack(file, staged, data)
        yield staged


def _move_in(staged: Path, data: Path) -> None:
    (staged / SITE_FILE).replace(staged / LAST_GOOD)
    if (data / KNOWN_TAGS).exists():
        (staged / KNOWN_TAGS).unlink(missing_ok=True)  # the list only grows, so ours is the longer
    files = [path for path in staged.rglob("*") if path.is_file()]
    for path in files:
        if path.parent == staged:  # a sync for each of thousands of pictures would take minutes
            sync_file(path)
        place = data / path.relative_to(staged)
        place.parent.mkdir(0o700, exist_ok=True)
        path.replace(place)
    for schema in DATABASES:
        if (data / schema.filename).exists():
            expect(data / schema.filename)
        else:
            stop_expecting(data / schema.filename)  # the backup is from before there was one
    sync_folder(data)


def _unpack(file: Path, staged: Path, data: Path) -> None:
    """Takes only the files that a backup should hold, and checks each database."""
    source = file
    if str(file) == "-":
        # A zip file is read from its end, which a pipe does not allow.
        source = staged / "received.zip"
        with source.open("wb") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
    expected = {SITE_FILE, *NOTES, *KEYS, *(schema.filename for schema in DATABASES)}
    try:
        with zipfile.ZipFile(source) as archive:
            names = [name for name in archive.namelist() if name in expected or _IN_FOLDERS.fullmatch(name)]
            is_thin = CONTENTS in archive.namelist()
            if SITE_FILE not in names or not (is_thin or LEDGER.filename in names):
                raise zipfile.BadZipFile("it has no ledger and site file")
            archive.extractall(staged, names)
        if is_thin:
            rebuild_ledger(source, str(file), [file.parent, data / "backups"], staged / LEDGER.filename)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise Refusal(f"{file} is not a whole Watchclock backup ({error}); nothing was changed") from None
    try:
        for schema in DATABASES:
            if (staged / schema.filename).exists():
                check(staged / schema.filename, schema, thorough=True)
    except Refusal as refusal:
        # The advice for a damaged database that is in use does not apply to a backup.
        cause = refusal.in_brief if isinstance(refusal, Damaged) else str(refusal).replace(f"{staged}/", "")
        raise Refusal(f"{file} cannot be restored, and nothing was changed: its {cause}") from None
    (staged / "received.zip").unlink(missing_ok=True)


def database_files(data: Path, schemas: Iterable[Schema]) -> list[Path]:
    """Those of the databases that are there now, with the working files that SQLite keeps beside them."""
    paths = [data / (schema.filename + ending) for schema in schemas for ending in ("", "-wal", "-shm")]
    return [path for path in paths if path.exists()]


def aside_folder(data: Path, command: str) -> Path:
    """The folder for what a command sets aside. It is not made until something goes in it."""
    return data / f"before-{command}-{local(wall_time(), UTC):%Y%m%d-%H%M%S-%f}"


def set_aside(paths: Iterable[Path], aside: Path) -> None:
    for path in paths:
        aside.mkdir(exist_ok=True)
        path.replace(aside / path.name)


def where_it_went(aside: Path) -> str:
    return f" What was there before is in {aside}." if aside.exists() else ""


def start_afresh(data: Path, name: str, force: bool) -> str:
    """Returns what to tell the user."""
    if not data.is_dir():
        raise Refusal(f"There is no folder {data}; point --data at the site's folder")
    schema = next(each for each in DATABASES if each.filename == f"{name}.db")
    path = data / schema.filename
    aside = aside_folder(data, "afresh")
    book = ""
    with ExitStack() as held:
        for service in SERVICES:
            held.enter_context(claim(data, service))
        if not force and is_sound(path, schema):
            raise Refusal(f"{path} is sound; pass --force to set it aside all the same")
        # The notifier's database is about the alerts and the feed of one ledger, and goes with it.
        going = (LEDGER, DELIVERIES) if schema is LEDGER else (schema,)
        last_entry = highest_number_used(data)
        set_aside(database_files(data, going), aside)
        stop_expecting(path)
        if schema is LEDGER:
            mark_restored(data, wall_time())  # so that the new feed repeats no number of the old one
            if said := tell_of_fresh_start(data, last_entry, wall_time()):
                book = f"\nThe occurrence book now says: {said}"
    return f"Watchclock will start with an empty {schema.filename}.{book}{where_it_went(aside)}"
