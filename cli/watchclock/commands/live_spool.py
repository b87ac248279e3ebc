"""Lets a restore keep the spool that is there, which holds what was accepted while the ledger was broken."""

import json
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from random import SystemRandom

from watchclock.simulation.rehearsal import VirtualTime, virtual_host
from watchclock_ingest.schema import SCHEMA as SPOOL
from watchclock_ingest.spool import BATCH_RECORDS
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.errors import Refusal
from watchclock_shared.messages.records import Batch, Position
from watchclock_shared.site.load import load_site
from watchclock_shared.site.watch import CurrentSite
from watchclock_shared.storage.database import connect, is_sound
from watchclock_timer.restoring import records_taken
from watchclock_timer.service import Timer

from .backup import KEYS, SITE_FILE


def can_keep_spool(data: Path, staged: Path) -> bool:
    """Whether the spool in `data` is sound, and of the same site as the backup unpacked in `staged`.

    The site's id cannot tell: it may have been changed, and every starter file has the same one. The signing
    keys and the names of ingest's epochs are random, so no other site shares one.
    """
    if not is_sound(data / SPOOL.filename, SPOOL):
        return False
    if any(_same_file(data / name, staged / name) for name in KEYS):
        return True
    backups_epochs = _epochs(staged) | set(records_taken(staged))
    return not backups_epochs.isdisjoint(_epochs(data))


def empty_spool_into_ledger(staged: Path) -> None:
    """Has the timer judge what waits in the backup's own spool, and then drops that spool.

    A spool's numbers have no gaps, so the two spools cannot be joined if records were lost between them.
    Afterwards the timer itself passes over what it has had from both, and counts any such gap as blind.
    """
    if not (staged / SPOOL.filename).exists():
        return
    taken = records_taken(staged)
    waiting = [batch for batch in _batches(staged) if batch.end.number > taken.get(batch.epoch, 0)]
    if waiting:
        _judge(staged, waiting)
    (staged / SPOOL.filename).unlink()


def _judge(staged: Path, batches: list[Batch]) -> None:
    current = CurrentSite(load_site(staged / SITE_FILE))
    time = VirtualTime(json.loads(batches[0].records[0])["at"])
    timer = Timer(virtual_host("timer", staged, current, MemoryBroker().client(), time, SystemRandom()))
    for batch in batches:
        timer.take(batch)
    timer.close()
    # The timer reports a failed commit only by not confirming it.
    taken = records_taken(staged)
    if any(batch.end.number > taken.get(batch.epoch, 0) for batch in batches):
        raise Refusal("The backup's ledger cannot be written, and nothing was changed; free some disk space")


def _batches(folder: Path) -> Iterator[Batch]:
    """A spool's records in batches, as ingest would send them but with no pulse."""
    with closing(connect(folder / SPOOL.filename, "query_only=ON")) as connection:
        saved = connection.execute("SELECT confirmed_epoch, confirmed_number FROM spool").fetchone()
        rows = connection.execute("SELECT epoch, body FROM records ORDER BY number").fetchall()
    after = Position(*saved or ("", 0))
    for epoch, of_epoch in groupby(rows, key=lambda row: row[0]):
        bodies = [body for _, body in of_epoch]
        for start in range(0, len(bodies), BATCH_RECORDS):
            batch = Batch(after=after, epoch=epoch, records=bodies[start : start + BATCH_RECORDS], until=None)
            yield batch
            after = batch.end


def _epochs(folder: Path) -> set[str]:
    if not (folder / SPOOL.filename).exists():
        return set()
    with closing(connect(folder / SPOOL.filename, "query_only=ON")) as connection:
        named = connection.execute("SELECT epoch FROM records UNION SELECT confirmed_epoch FROM spool")
        return {epoch for (epoch,) in named if epoch}


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.read_bytes() == other.read_bytes()
