"""`watchclock afresh`: gives up one database on purpose."""

from contextlib import ExitStack
from pathlib import Path

from watchclock_notifier.schema import SCHEMA as DELIVERIES
from watchclock_shared.errors import Refusal
from watchclock_shared.storage.database import is_sound
from watchclock_shared.storage.files import claim
from watchclock_shared.storage.presence import stop_expecting
from watchclock_shared.time.clock import wall_time
from watchclock_shared.vocabulary import SERVICES
from watchclock_timer.restoring import highest_number_used, mark_restored, tell_of_fresh_start
from watchclock_timer.schema import SCHEMA as LEDGER

from .backup import DATABASES
from .set_aside import aside_folder, database_files, set_aside, where_it_went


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
