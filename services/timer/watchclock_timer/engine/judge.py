"""Takes ingest's records in order, and judges everything that falls due between them."""

from dataclasses import replace

from pydantic import ValidationError
from sqlalchemy import Connection

from watchclock_shared.features import AnyRecord
from watchclock_shared.messages.records import Batch, ClockStep, Downtime, Position, Record
from watchclock_shared.messages.wire import adapter
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Site

from .agenda import Agenda
from .arrivals import Arrival, NewEvent
from .clock.timekeeper import Timekeeper
from .context import Context
from .faults import Faults
from .feature import Features
from .ledger.faults import SetAside
from .ledger.ledger import Ledger
from .retention import prune
from .runner import Runner
from .vitals import Vitals

RECORDS = "records"
"""The part that has failed if a record cannot be read or its events stored, so that no monitor gets it."""
_RETRIED_AT_ONCE = 200


class Judge:
    """Moves judged time forward, and has the monitors deal with all that happens on the way.

    It holds part of the ledger in memory. Use it only inside a transaction, and drop it after a rollback.
    """

    def __init__(
        self, host: Host, connection: Connection, features: Features, *, epoch: str, careful: bool
    ) -> None:
        self._features = features
        self.ledger = Ledger(connection)
        agenda = Agenda([monitor.name for monitor in features.monitors])
        self.context = Context(host, self.ledger, agenda, features.hooks, epoch)
        for prepare in features.before_writing:
            prepare(self.context)
        self._faults = Faults(self.context, careful)
        self._runner = Runner(self.context, self._faults, features.monitors)
        self.timekeeper = Timekeeper(self.context, self._runner, features.stores, host.clock.earliest)
        now = max(host.clock.now(), self.context.now)
        self._loaded_at = now
        self.configure(self.context.site, now, perhaps_since=self.context.now)
        self.retry_failing_steps(now)

    def configure(self, site: Site, now: int, perhaps_since: int | None = None) -> None:
        """Takes up a site file. It applies from `now`, so that a backlog is judged by its own terms."""
        self.context.site = site
        self.context.perhaps_edited_since = perhaps_since
        self._runner.configure(max(now, self.context.now))

    def take(self, batch: Batch) -> bool:
        """Whether it brought us up to date. Records that were taken before are passed over."""
        already_taken = max(self._confirmed(batch.epoch) - batch.after.number, 0)
        bodies = batch.records[already_taken:]
        records = [_read(body) for body in bodies]
        times = (_starts_at(record) for record in records if not isinstance(record, Exception))
        resumed_at = next(times, batch.until)
        if resumed_at is not None:
            if not self.context.now:
                self.timekeeper.begin(resumed_at)
            elif not already_taken and self._confirmed(batch.after.epoch) < batch.after.number:
                # Ingest was told that we had records which we lack, so this ledger has been restored.
                self.timekeeper.take_downtime(Downtime(None, "records_lost", resumed_at))
            self._confirm(batch.after)
        for body, record in zip(bodies, records, strict=True):
            self._take_record(body, record)
        if batch.records:
            self._confirm(batch.end)
        # A pulse that was overtaken by later records may be from before the computer's clock was set.
        if batch.until is None or not self._is_latest(batch.end):
            return False
        self.timekeeper.advance(self.timekeeper.ledger_time(batch.until))
        self.timekeeper.follow_answer()
        return True

    def check(self, vitals: Vitals) -> None:
        self._runner.check(vitals)

    def retry_failing_steps(self, now: int) -> None:
        if self.ledger.failing_steps.all:
            self._runner.retry_failing_steps(now)

    def retry_set_aside(self, after: int, up_to: int) -> int:
        """Tries some of the records numbered in that range again, and says how far it got."""
        waiting = self.ledger.set_aside.numbered(after, up_to, _RETRIED_AT_ONCE)
        for kept in waiting:
            if error := self._retry(kept):
                self._faults.tell(kept.part, error, self.context.now or kept.at)
            else:
                self.ledger.set_aside.remove(kept.number)
                self._faults.resolve_if_mended(kept.part)
        return waiting[-1].number if len(waiting) == _RETRIED_AT_ONCE else up_to

    def prune_some(self) -> bool:
        """Whether there is more to prune."""
        pruning = self.context.pruning or prune(self.context, self._features.stores)
        self.context.pruning = None

        def go_on() -> None:
            for _ in pruning:
                self.context.pruning = pruning
                return

        self._runner.run_step("retention", "check", go_on, at=self.context.now)
        for part in list(self.ledger.alerts.standing("rule_failed")):
            self._faults.resolve_if_mended(part)  # what was set aside for it may just have been pruned
        return self.context.pruning is not None

    def _take_record(self, body: str, record: Record | Exception) -> None:
        context = self.context
        if isinstance(record, Exception):
            self._set_aside(body, record)
            self._runner.doubt_whole_site([context.now], RECORDS)
        elif isinstance(record, Downtime):
            self.timekeeper.take_downtime(record)
        elif isinstance(record, ClockStep):
            self.timekeeper.take_step(record)
        else:
            self.timekeeper.advance(self.timekeeper.ledger_time(record.at))
            stored = self._faults.attempt(self._store_events, record, context.now)
            if stored.result:
                self._runner.hear(stored.result)
            elif stored.error:
                self._set_aside(body, stored.error)
                self._runner.doubt_without(_as_if_stored(record, context.now), RECORDS)
                self._runner.doubt_whole_site([context.now], RECORDS)

    def _store_events(self, record: Record, at: int) -> Arrival:
        store = self._features.raw_events.get(type(record))
        return store(self.ledger, record, at) if store else Arrival(record, at)

    def _set_aside(self, body: str, error: Exception) -> None:
        at = self.context.now or self._loaded_at  # a new ledger has no time until it reads a record
        self.ledger.set_aside.add(RECORDS, at, body)
        self._faults.tell(RECORDS, error, at)

    def _retry(self, kept: SetAside) -> Exception | None:
        if kept.part != RECORDS:
            return self._runner.hear_again(kept.part, kept.body, kept.at)
        record = _read(kept.body)
        if isinstance(record, Exception):
            return record
        stored = self._faults.attempt(self._store_events, record, kept.at)
        if stored.result:
            self._runner.hear(stored.result.made_stale(kept.at))
        return stored.error

    def _is_latest(self, position: Position) -> bool:
        confirmed = self.ledger.head.confirmed
        latest_epoch = next(reversed(confirmed), position.epoch)
        return position.epoch == latest_epoch and position.number >= self._confirmed(latest_epoch)

    def _confirmed(self, epoch: str) -> int:
        return self.ledger.head.confirmed.get(epoch, 0)

    def _confirm(self, position: Position) -> None:
        head = self.ledger.head
        if position.number > self._confirmed(position.epoch):
            self.ledger.head = replace(head, confirmed=head.confirmed | {position.epoch: position.number})


def _read(body: str) -> Record | Exception:
    try:
        record: Record = adapter(AnyRecord).validate_json(body)
    except ValidationError as error:
        return error
    return record


def _starts_at(record: Record) -> int:
    """The first time that a record speaks of, by the computer's clock as it was then."""
    if isinstance(record, ClockStep):
        return record.was
    if isinstance(record, Downtime) and record.since is not None:
        return record.since
    return record.at


def _as_if_stored(record: Record, at: int) -> Arrival:
    """The arrival that a record would have made, for asking the monitors what its loss puts in doubt."""
    events = tuple(NewEvent(0, event) for event in getattr(record, "events", ()))
    return Arrival(record, at, events)
