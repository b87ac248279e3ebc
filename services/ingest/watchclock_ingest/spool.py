"""Stamps records with their arrival, commits them in groups, and accounts for time spent not listening."""

import contextlib
import json
import logging
import sqlite3
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.records import (
    STEP_BACK,
    STEP_FORWARD,
    Batch,
    ClockStep,
    Downtime,
    DowntimeCause,
    Position,
    Record,
)
from watchclock_shared.messages.wire import encode
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.database import PlainDatabase, explain
from watchclock_shared.time.durations import SECOND

from .schema import SCHEMA

log = logging.getLogger("ingest")
ALIVE_EVERY = 15 * SECOND
"""With no records to write, this often we write that we are alive. A downtime starts from the last time."""
STALL = 10 * SECOND
"""We look at the clock each second, so a longer pause means that the computer slept."""
BATCH_RECORDS = 1000
BATCH_BYTES = 400_000


@dataclass
class _Group:
    """Records that will share one commit."""

    since: int  # if the commit fails, we were as good as not listening from this time
    bodies: list[str] = field(default_factory=list)
    committed: Future[None] = field(default_factory=Future)
    changes_time: bool = False
    """The clock may have gone back. Our note that we are alive is then rewritten, or it would look later."""


class _Moment(NamedTuple):
    wall: int
    elapsed: int


@dataclass(frozen=True, slots=True)
class _Outage:
    """A time of not listening that no record tells of yet."""

    since: int | None  # None for a new spool, which cannot know
    cause: DowntimeCause


class Spool:
    """The queue on disk between the devices and the timer. A record stays until the timer confirms it.

    It is also the source of the timer's time. Stamps are the computer's clock, and never go back except
    at a `ClockStep` or a `Downtime`, which tell the timer of each change of that clock and each outage.

    `append` is for any thread. The rest is for the service's own.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._database = PlainDatabase(host.data, SCHEMA, host.durable)
        self._epoch = host.rpc.new_id()
        self._lock = threading.Lock()
        self._group: _Group | None = None
        connection = self._database.read()
        saved = connection.execute("SELECT alive_at, confirmed_epoch, confirmed_number FROM spool").fetchone()
        last_noted_at, *confirmed = saved or (0, "", 0)
        self.confirmed = Position(*confirmed)
        newest = connection.execute(
            "SELECT number, body FROM records ORDER BY number DESC LIMIT 1"
        ).fetchone()
        self._newest_number: int = newest[0] if newest else self.confirmed.number
        alive_at = max(last_noted_at, json.loads(newest[1])["at"] if newest else 0)

        clock = host.clock
        self._looked_at = _Moment(clock.wall(), clock.elapsed())
        self._earliest_stamp = self._looked_at.wall
        # These two are in running time, which no change of the computer's clock can move.
        self._written_at = clock.running()
        self._trimmed_at = clock.running()
        # The next stamp puts this in the queue as a `Downtime`, ahead of whatever is being stamped.
        self._unrecorded_outage: _Outage | None = _Outage(alive_at or None, "off")
        self.storing = True

    @property
    def backlog(self) -> int:
        return self._newest_number - self.confirmed.number

    @property
    def newest_number(self) -> int:
        """That of the last record on disk."""
        return self._newest_number

    def append(self, record: Record) -> Future[None]:
        """Stamps a record and queues it.

        After the next `commit` the future is done, or has failed. A group's records share one.
        """
        with self._lock:
            record.at = self._stamp()
            return self._add(record, record.at).committed

    def commit(self, closing: bool = False) -> None:
        """Writes what is waiting, or, every so often, just that we are alive."""
        with self._lock:
            now = self._stamp()
            group = self._group
            self._group = None
        running = self._host.clock.running()
        if group is None and not closing and running - self._written_at < ALIVE_EVERY:
            return
        group = group or _Group(now)
        try:
            self._write(
                group.bodies,
                now,
                trim=closing or group.changes_time or running - self._trimmed_at >= ALIVE_EVERY,
            )
        except sqlite3.Error as error:
            self._fail(group, explain(error, SCHEMA.filename))
            return
        if not self.storing:
            log.info("The spool can be written again")
        self.storing = True
        group.committed.set_result(None)

    def next_batch(self) -> Batch:
        """The oldest unconfirmed records, with a pulse if there is nothing beyond them."""
        epoch, bodies = self._oldest_unconfirmed() if self.backlog else (self._epoch, [])
        nothing_beyond = len(bodies) == self.backlog
        return Batch(
            after=self.confirmed,
            epoch=epoch,
            records=bodies,
            until=self._listened_until() if nothing_beyond else None,
            storing=self.storing,
        )

    def close(self) -> None:
        self.commit(closing=True)
        self._database.close()

    def _oldest_unconfirmed(self) -> tuple[str, list[str]]:
        """An epoch, and as many of its records as fit in a batch."""
        oldest = "SELECT epoch, body FROM records WHERE number > ? ORDER BY number LIMIT ?"
        epoch = self._epoch
        bodies: list[str] = []
        size = 0
        # Left half read, the rows would keep the log from being emptied into the file.
        with contextlib.closing(
            self._database.read().execute(oldest, (self.confirmed.number, BATCH_RECORDS))
        ) as rows:
            for its_epoch, body in rows:
                if bodies and (its_epoch != epoch or size > BATCH_BYTES):
                    break
                epoch = its_epoch
                size += len(body)
                bodies.append(body)
        return epoch, bodies

    def _listened_until(self) -> int | None:
        """The time before which the timer has every record that there will ever be."""
        with self._lock:
            if not self.storing:
                return None
            now = self._stamp()
            if self._group:
                return self._group.since  # its records are stamped, but not yet on disk
            # The timer judges only what is before this time. One millisecond more lets it judge the
            # newest record now, and not at the next pulse. No later record may then be stamped `now`.
            self._earliest_stamp = now + 1
            return self._earliest_stamp

    def _stamp(self) -> int:
        """The time of arrival, after queueing any outage or change of the clock. It needs the lock held."""
        clock = self._host.clock
        before = self._looked_at
        self._looked_at = _Moment(clock.wall(), clock.elapsed())
        passed = self._looked_at.elapsed - before.elapsed
        expected = max(before.wall + passed, self._earliest_stamp)
        outage = self._unrecorded_outage
        if outage is None and passed > STALL:
            outage = _Outage(self._earliest_stamp, "asleep")
        if outage:
            self._unrecorded_outage = None
            self._add(
                Downtime(outage.since, outage.cause, at=expected), outage.since or 0
            ).changes_time = True
        wall = self._looked_at.wall
        if -STEP_BACK <= wall - (before.wall + passed) <= STEP_FORWARD:
            self._earliest_stamp = max(wall, expected if outage else self._earliest_stamp)
        else:
            self._add(ClockStep(was=expected, at=wall), expected).changes_time = True
            self._earliest_stamp = wall
        return self._earliest_stamp

    def _add(self, record: Record, since: int) -> _Group:
        self._group = self._group or _Group(since)
        self._group.bodies.append(encode(record).decode())
        return self._group

    def _write(self, bodies: list[str], now: int, trim: bool) -> None:
        """Writes records in one transaction.

        With `trim`, also deletes what is confirmed, and notes that we are alive. Most commits skip that,
        since a record's own stamp shows that we were alive.
        """
        with self._database.write() as connection:
            if bodies:
                numbered = enumerate(bodies, self._newest_number + 1)
                rows = [(number, self._epoch, body) for number, body in numbered]
                connection.executemany("INSERT INTO records (number, epoch, body) VALUES (?, ?, ?)", rows)
            if trim:
                done = self.confirmed
                connection.execute("DELETE FROM records WHERE number <= ?", (done.number,))
                connection.execute("REPLACE INTO spool VALUES (1, ?, ?, ?)", (now, done.epoch, done.number))
        self._newest_number += len(bodies)
        self._written_at = self._host.clock.running()
        if trim:
            self._trimmed_at = self._written_at

    def _fail(self, group: _Group, why: str) -> None:
        if self.storing:
            log.error("%s", why)
        with self._lock:
            self.storing = False
            failed = [group]
            if self._group:
                # These arrived during the failed write. If they were stored, they would come before the
                # record of the downtime, and the timer would judge the time that was lost as watched.
                failed.append(self._group)
                self._group = None
            self._unrecorded_outage = _Outage(group.since or None, "cannot_store")
        for each in failed:
            each.committed.set_exception(
                Refusal("Watchclock cannot store this now; send it again later", 503)
            )
