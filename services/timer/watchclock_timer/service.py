"""The timer as a service: commit first, then confirm, publish and answer."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.question import Done, Question
from watchclock_shared.messages.records import PULSE_EVERY, STEP_BACK, Batch, Confirmation
from watchclock_shared.messages.status import FRESH
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import Job
from watchclock_shared.storage.alchemy import Database, StorageError
from watchclock_shared.storage.database import explain
from watchclock_shared.storage.disk import Disk
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import later, speaking
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND

from .engine.builtin import ENGINE
from .engine.commands import obey
from .engine.context import Errand
from .engine.feature import Features
from .engine.judge import Judge
from .engine.ledger.ledger import Ledger
from .engine.publish.beat import BeatPublisher
from .engine.publish.feed import FeedPublisher
from .engine.publish.state import StatePublisher
from .engine.queries import Answerer, Lane, Snapshot
from .engine.transaction import LedgerUnavailable, Transactions
from .engine.vitals import INGEST_DOWN_AFTER, Backups, Vitals
from .features import FEATURES
from .schema import SCHEMA

log = logging.getLogger("timer")
_BETWEEN_CHORES = 20
"""Milliseconds between the pieces of a long chore, in which records and commands get their turn."""


class Timer:
    """The service that owns the ledger. It connects the judge to the bus and the clock, and decides nothing.

    Batches, commands and `tick` run on the service's own thread. Queries run on others, through `look`.
    """

    def __init__(
        self,
        host: Host,
        disk: Callable[[], Disk] | None = None,
        backups: Callable[[], Backups | None] = lambda: None,
    ) -> None:
        self._backups = backups
        self._host = host
        self._features = Features([*FEATURES, ENGINE])
        self._disk = disk or partial(Disk.under, host.data)
        self._database = Database(host.data, SCHEMA, host.durable)
        epoch = host.rpc.new_id()[:8]
        self._transactions = Transactions(host, self._database, self._features, epoch)
        try:
            head, last_set_aside = self._transactions.run(
                lambda judge: (judge.ledger.head, judge.ledger.set_aside.last_number())
            )
        except LedgerUnavailable as refusal:
            raise Refusal(self._transactions.problem or str(refusal)) from None

        # What was set aside before this start gets one more try, since the fault may have been mended.
        self._retried_to = 0
        self._retry_up_to = last_set_aside
        self._more_to_prune = False
        self._listening = True
        self._ingest_may_be_missed = True  # an alert may stand for it, from before this start
        # No correction is this one, so the ledger is checked for times in the future at the first pulse too.
        self._times_checked_after: ClockCorrection | None = ClockCorrection(since=0, by=0)
        self._published_saved = head.published

        self._telling_time = Every(host.clock, 10 * SECOND)
        self._vitals_time = Every(host.clock, 10 * SECOND)
        self._minute = Every(host.clock, MINUTE, first=MINUTE)
        self._prune_time = Every(host.clock, HOUR, first=5 * MINUTE)
        self._pulse_fresh = Every(host.clock, FRESH, first=FRESH)
        self._pulse_overdue = Every(host.clock, INGEST_DOWN_AFTER, first=INGEST_DOWN_AFTER)

        self._beats = BeatPublisher(host, epoch)
        self._states = StatePublisher(host, self._features, self.look)
        self._feed = FeedPublisher(host, self._database, head.published)
        host.rpc.on(Batch, self.take, host.post)
        for shape in self._features.commands:
            host.rpc.answer(shape, self.obey, host.post)
        for shape, (lane, answer) in self._features.queries.items():
            host.rpc.answer(shape, partial(self._answer, answer), partial(self._in_lane, lane))
        host.bus.on_connect(lambda: host.post(partial(self._states.refresh, urgent=True)))

    def take(self, batch: Batch) -> None:
        """Judges a batch and confirms it. If the ledger cannot be written, ingest will send it again."""

        clock = self._host.clock

        def take_batch(judge: Judge) -> bool:
            up_to_date = judge.take(batch)
            if batch.storing and self._ingest_may_be_missed:
                judge.check(self._vitals(ingest_just_heard=True))
            return up_to_date

        if batch.storing:
            self._pulse_overdue.restart()
        with suppress(LedgerUnavailable):
            lead_before = clock.lead()
            up_to_date = self._transactions.run(take_batch)
            self._ingest_may_be_missed &= not batch.storing
            if up_to_date:
                self._pulse_fresh.restart()
                self._set_clock()
            committed = self._transactions.committed
            wait = committed.next_due + 1 - committed.judged_until
            pulse_in = wait if up_to_date and wait < PULSE_EVERY else None
            # A confirmation is also how ingest learns our time, and any one of them may be lost.
            is_news = batch.records or pulse_in or abs(clock.lead() - lead_before) > STEP_BACK
            if is_news or self._telling_time.due():
                self._host.rpc.tell("ingest", Confirmation(batch.end, clock.now(), clock.lead(), pulse_in))

    @speaking(ENGLISH)  # a command may come in any language, but what it stores is English
    def obey(self, command: Question[Done]) -> Done:
        """Obeys a command, and answers only once that is committed."""
        handler = self._features.commands[type(command)]
        now = self._host.clock.now()
        try:
            answer = self._transactions.run(lambda judge: obey(judge.context, handler, command, now))
        except LedgerUnavailable:
            raise
        except Exception:
            log.exception("The command %s failed", type(command).__name__)
            raise Refusal(
                later("Watchclock has a fault with that command, so nothing was changed"), 500
            ) from None
        if answer.refusal:
            raise answer.refusal
        return Done(self._transactions.committed.sequence)

    def tick(self) -> int:
        self._transactions.published = self._feed.published
        with suppress(LedgerUnavailable):
            self._do_chores()
        committed = self._transactions.committed
        listening = self._pulse_fresh.wait() > 0
        if listening != self._listening:
            self._listening = listening
            self._states.refresh(urgent=True)
        self._states.note(self._transactions.take_touched())
        beat_wait = self._beats.tick(committed, listening, self._transactions.problem)
        self._feed.tick(committed.sequence)
        state_wait = self._states.tick(committed.judged_until)
        busy = self._more_to_prune or self._retried_to < self._retry_up_to
        return min(beat_wait, state_wait, _BETWEEN_CHORES if busy else SECOND)

    def close(self) -> None:
        self._transactions.published = self._feed.published
        with suppress(LedgerUnavailable):
            self._transactions.run(lambda _: None, even_if_unchanged=True)
        self._database.close()

    @contextmanager
    def look(self) -> Iterator[Snapshot]:
        """Opens a snapshot of the ledger, on any thread."""
        committed = self._transactions.committed
        try:
            with self._database.read() as connection:
                yield Snapshot(
                    ledger=Ledger(connection, committed.copies),
                    site=committed.site,
                    data=self._host.data,
                    hooks=self._features.hooks,
                    judged_until=committed.judged_until or self._host.clock.now(),
                    listening=self._listening,
                    clock_now=self._host.clock.now(),
                )
        except StorageError as error:
            raise Refusal(explain(error, SCHEMA.filename), 503) from None

    def _answer(self, answer: Answerer, question: Question[Any]) -> object:
        with self.look() as snapshot:
            return answer(snapshot, question)

    def _in_lane(self, lane: Lane, job: Job) -> None:
        """Runs a job in that lane. Its thread starts when it is first named, so not before there is a job."""
        self._host.lane(lane)(job)

    def _run_errand(self, errand: Errand) -> None:
        with self.look() as snapshot:
            outcome = errand(snapshot)
        self._host.post(partial(self._report_back, outcome))

    def _report_back(self, outcome: Question[Done]) -> None:
        with suppress(Refusal):  # the cause has been logged, and the errand will be run again
            self.obey(outcome)

    def _set_clock(self) -> None:
        """Sets our clock by the time judged, which just after a pulse is the present."""
        clock = self._host.clock
        committed = self._transactions.committed
        if not clock.can_follow(committed.judged_until, committed.clock.lead):
            return
        before = clock.now()
        clock.follow(committed.judged_until, committed.clock.lead)
        now = clock.now()
        if before - now > STEP_BACK or committed.clock.last_correction != self._times_checked_after:
            self._transactions.run(lambda judge: judge.timekeeper.pull_back_future_times(now))
            self._times_checked_after = committed.clock.last_correction
            self._states.refresh(urgent=False)

    def _do_chores(self) -> None:
        transactions = self._transactions
        now = self._host.clock.now()
        if not self._host.bus.connected:
            self._pulse_overdue.restart()  # with no broker, nothing is known about ingest
        if self._host.site is not transactions.committed.site:
            transactions.run(lambda _: None)  # every transaction starts by taking up an edit
            self._states.refresh(urgent=False)
        if self._retried_to < self._retry_up_to:
            self._retried_to = transactions.run(
                lambda judge: judge.retry_set_aside(self._retried_to, self._retry_up_to)
            )
        if self._vitals_time.due():
            vitals = self._vitals(ingest_just_heard=False)
            self._ingest_may_be_missed |= vitals.ingest_overdue
            # Whether a ledger that failed has recovered shows only by writing to it.
            transactions.run(lambda judge: judge.check(vitals), even_if_unchanged=bool(transactions.problem))
        if self._minute.due():
            unsaved = self._feed.published != self._published_saved
            transactions.run(lambda judge: judge.retry_failing_steps(now), even_if_unchanged=unsaved)
            self._published_saved = self._feed.published
            self._states.refresh(urgent=False)
        while transactions.errands:
            self._in_lane("errands", partial(self._run_errand, transactions.errands.pop(0)))
        if self._more_to_prune or (transactions.committed.judged_until and self._prune_time.due()):
            self._more_to_prune = transactions.run(Judge.prune_some)

    def _vitals(self, ingest_just_heard: bool) -> Vitals:
        return Vitals(
            now=self._host.clock.now(),
            disk=self._disk(),
            ingest_overdue=self._pulse_overdue.wait() <= 0,
            ingest_just_heard=ingest_just_heard,
            backups=self._backups(),
        )
