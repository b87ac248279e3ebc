"""Keeps one device's subscription going, on a thread of its own and across restarts."""

import hashlib
import json
import logging
import os
import threading
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from watchclock_ingest.feature import Context
from watchclock_ingest.spool import STALL, Spool
from watchclock_shared.features.devices.records import Heard, Link
from watchclock_shared.features.devices.site import PROBE_EVERY, Device
from watchclock_shared.messages.records import Record
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.files import write_whole
from watchclock_shared.time.durations import SECOND

from .connection import Connection, end_session, new_client_id
from .intake import Intake
from .model import Lost, Message

FOLDER = "subscriptions"
_NANOSECONDS = 1_000_000  # in a millisecond
log = logging.getLogger("ingest")

_SECONDS_BETWEEN_TRIES = 1

_LONGEST_PAUSE_SECONDS = 5
_LONGEST_CATCH_UP = 30 * SECOND
"""A sender that never pauses looks like a backlog that never ends. After this long it counts as live."""


def purpose_of(device: Device) -> str:
    """A digest of what a session is for: its broker, user, format and topics.

    A new password alone leaves it as it is.
    """
    assert device.mqtt
    same = (device.mqtt.address, device.mqtt.user, device.format, device.subscription.filters)
    return hashlib.sha256(ascii(same).encode()).hexdigest()[:16]


class Session:
    """A small file for each device. Without it, the device just starts a new session.

    It is in no backup, so that a restored copy of the site cannot take the original's client id.
    `heard_until` changes every few seconds, so it is kept as the file's date, which costs no disk sync.
    """

    def __init__(self, data: Path, device: Device, now: int) -> None:
        self._path = data / FOLDER / f"{device.id}.json"
        self._purpose = purpose_of(device)
        self.client_id = new_client_id()
        self.heard_until = now
        self.remembered: dict[str, Any] = {}
        self._is_saved = False
        self._is_failing = False
        try:
            self._load(now)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError):
            log.warning("Cannot read %s, so a new session is started at its broker", self._path)

    def save(self, remembered: dict[str, Any], heard_until: int) -> None:
        try:
            if not self._is_saved or remembered != self.remembered:
                content = {"purpose": self._purpose, "client_id": self.client_id, "remembered": remembered}
                self._path.parent.mkdir(0o700, exist_ok=True)
                write_whole(self._path, json.dumps(content).encode())
                self.remembered = remembered
                self._is_saved = True
            os.utime(self._path, ns=(heard_until * _NANOSECONDS,) * 2)
        except OSError as error:
            if not self._is_failing:
                log.warning("Cannot write %s: %s", self._path, error.strerror)
            self._is_saved = False
        self._is_failing = not self._is_saved

    def _load(self, now: int) -> None:
        saved = json.loads(self._path.read_bytes())
        if saved["purpose"] == self._purpose:
            self.remembered = dict(saved["remembered"])
            self.heard_until = min(self._path.stat().st_mtime_ns // _NANOSECONDS, now)
            self.client_id = str(saved["client_id"])
            self._is_saved = True


class Receipts:
    """Puts a subscriber's records in the spool, and waits on its thread until they are on disk."""

    def __init__(self, host: Host, spool: Spool, stopping: threading.Event) -> None:
        self._host = host
        self._spool = spool
        self._stopping = stopping
        self._waiting: list[tuple[Record, int, Future[None]]] = []  # each with when it was heard

    def store(self, record: Record) -> None:
        committed = self._spool.append(record)
        # A sign of life is soon said again, so it waits for ingest's commit of each second, which
        # all the devices' signs then share.
        is_sign = isinstance(record, Link) and not record.trouble and not record.source
        if not is_sign:
            self._waiting.append((record, self._host.clock.now(), committed))

    def secure(self) -> bool:
        """Waits until all is on disk, and says whether it is. False if we were stopped before the spool could
        take it.

        A failed write is tried again, since a message at QoS 0 will never come a second time.
        """
        while self._waiting:
            self._host.post(self._spool.commit)
            wait({committed for _, _, committed in self._waiting})
            failed = [(record, at) for record, at, committed in self._waiting if committed.exception()]
            self._waiting = []
            if failed and self._stopping.wait(_SECONDS_BETWEEN_TRIES):
                return False
            for record, at in failed:
                _date(record, at)
                self.store(record)
        return True


def _date(record: Record, heard_at: int) -> None:
    """The spool stamps a record afresh each time, which would make an old press look new."""
    if isinstance(record, Heard):
        record.time = None
        for event in record.events:
            if event.time is None:
                event.time = heard_at


class Subscriber:
    """Keeps one device's subscription going.

    `run` is for its thread, and the rest for the service's. It may wait for the broker or the disk for as
    long as it likes, since nothing else waits for it.
    """

    def __init__(self, ingest: Context, device: Device) -> None:
        assert device.mqtt
        self._host = host = ingest.host
        self._broker = device.mqtt
        self._stopping = threading.Event()
        self._ends_session = False
        self.finished = threading.Event()
        self._receipts = Receipts(host, ingest.spool, self._stopping)
        self._intake = Intake(host, device, ingest.pictures, ingest.traffic, self._receipts.store)

    def follow(self, edited: Device | None) -> bool:
        """Takes up an edit of the site file. False if that needs another subscriber, and so stops this."""
        device = self._intake.device
        has_same_purpose = bool(edited and edited.mqtt and purpose_of(edited) == purpose_of(device))
        if edited and has_same_purpose and edited.mqtt == self._broker:
            self._intake.device = edited
            return True
        self._ends_session = not has_same_purpose
        self.stop()
        return False

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        try:
            self._take_up_session()
            self._stay_connected()
            if self._ends_session:
                self._leave_for_good()
            self._save_session()
        finally:
            self.finished.set()

    def _leave_for_good(self) -> None:
        self._intake.leaving()
        self._receipts.secure()
        end_session(self._broker, self._session.client_id)

    def _take_up_session(self) -> None:
        self._session = Session(self._host.data, self._intake.device, self._host.clock.now())
        self._intake.heard_until = self._session.heard_until
        try:
            self._intake.reader.recall(self._session.remembered)
        except (ValueError, TypeError):
            log.warning('Cannot read what was remembered of the device "%s"', self._intake.device.id)
        self._save_session()  # before the broker learns the client id, or a crash would orphan its session
        self._intake.interrupted()

    def _save_session(self) -> None:
        # While the link is down the reader has let go of its presences, and their ends are not yet stored.
        # What was saved before still has them, for a restart to end.
        is_current = self._intake.link.is_up
        remembered = self._intake.reader.remembered() if is_current else self._session.remembered
        self._session.save(remembered, self._intake.heard_until)

    def _stay_connected(self) -> None:
        pause_seconds = 0
        while not self._stopping.wait(pause_seconds):
            try:
                self._connect_and_listen()
            except Lost as lost:
                was_settled = self._intake.link.settled
                pause_seconds = 1 if was_settled else min(pause_seconds + 1, _LONGEST_PAUSE_SECONDS)
                self._save_session()
                self._intake.lost(lost)
                self._receipts.secure()

    def _connect_and_listen(self) -> None:
        filters = self._intake.device.subscription.all_filters
        connection = Connection(self._broker, self._session.client_id, filters, keep_session=True)
        try:
            connection.open()
            self._catch_up(connection)
            if not connection.resumed:
                self._intake.new_session()
            self._listen(connection)
        except Lost:
            raise
        except Exception:
            log.exception('Failed on the connection of the device "%s"', self._intake.device.id)
            raise Lost("unreachable", "Watchclock failed on its connection; see ingest's log") from None
        finally:
            connection.close()

    def _catch_up(self, connection: Connection, has_waited: bool = False) -> None:
        """Takes what the broker had retained or queued, or with `has_waited`, what lay unread in the socket.

        Nothing marks the end of that, and a broker sends only a few messages ahead of our
        acknowledgements. So it is over when a round trip, begun after those, brings no more.
        """
        give_up_at = self._host.clock.running() + _LONGEST_CATCH_UP
        more_may_come = True
        while not self._stopping.is_set():
            messages = connection.poll()
            if has_waited or connection.resumed:
                messages = _as_queued(messages)
            self._take(connection, messages)
            more_may_come |= any(each.retained or (each.queued and each.qos) for each in messages)
            if connection.awaiting:
                continue
            if not more_may_come or self._host.clock.running() > give_up_at:
                self._answered()
                return
            more_may_come = False
            connection.ask()

    def _listen(self, connection: Connection) -> None:
        elapsed = self._host.clock.elapsed
        latest_round = self._round()
        read_at = elapsed()
        while not self._stopping.is_set():
            if not connection.awaiting and self._round() != latest_round:
                latest_round = self._round()
                connection.ask()
            was_awaiting = connection.awaiting
            messages = connection.poll()
            if elapsed() - read_at > STALL:
                # The computer slept, or the disk kept us waiting, so these may be far from new.
                self._take(connection, _as_queued(messages))
                self._catch_up(connection, has_waited=True)
                read_at = elapsed()
                continue
            read_at = elapsed()
            self._take(connection, messages)
            has_stalled = elapsed() - read_at > STALL  # if so, the next turn catches up first
            if was_awaiting and not connection.awaiting and not has_stalled:
                self._answered()

    def _round(self) -> int:
        """The number of the present round of signs of life.

        It is the same for every device, so that their signs of life come together and share a commit.
        """
        return self._host.clock.running() // PROBE_EVERY

    def _take(self, connection: Connection, messages: list[Message]) -> None:
        for message in messages:
            self._intake.hear(message)
        if self._receipts.secure():
            for message in messages:
                connection.acknowledge(message)

    def _answered(self) -> None:
        self._intake.answered()
        if self._receipts.secure():
            self._save_session()


def _as_queued(messages: list[Message]) -> list[Message]:
    return [replace(message, queued=not message.retained) for message in messages]
