"""All the stores, on one connection."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection

from watchclock_shared.features.people.messages import SeenBadge
from watchclock_shared.time.spans import Span
from watchclock_timer.rules.people import KnownPerson
from watchclock_timer.rules.routes import Plan, RouteState
from watchclock_timer.rules.schedule import Schedule
from watchclock_timer.rules.sent_reports import ReportState
from watchclock_timer.rules.sight import Evidence, Sight, Unwatched, every_owner_for, since_last_signs
from watchclock_timer.rules.site_terms import SiteTerms
from watchclock_timer.rules.states import (
    CheckpointState,
    DeviceState,
    FailingStep,
    LastingDoubt,
    SourceState,
    WatcherState,
)

from .actions import ActionStore
from .alerts import AlertStore
from .answered import AnswerStore
from .base import Store
from .book import EntryStore
from .events import EventStore
from .excuses import ExcuseStore
from .feed import FeedStore
from .head import Head
from .lapses import LapseStore
from .mutes import MuteStore
from .reasons import ReasonStore
from .rounds import RoundStore
from .sent_reports import SentReportStore
from .set_aside import SetAsideStore
from .shifts import ShiftStore
from .states import StateStore
from .stretches import StretchStore
from .timeline import TimelineReader
from .visits import VisitStore


class Ledger:
    """Everything that the timer has stored.

    The judge has one on the writing connection, for as long as its transactions succeed. Each query has one
    of its own on a reading connection. Making one reads nothing.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._rows_changed = self._count_changed_rows()

        self._heads = StateStore(connection, "head", Head)
        self.site_terms = StateStore(connection, "site", SiteTerms)
        self.schedules = StateStore(connection, "schedule", Schedule)
        self.checkpoints = StateStore(connection, "checkpoint", CheckpointState)
        self.plans = StateStore(connection, "plan", Plan)
        self.routes = StateStore(connection, "route", RouteState)
        self.devices = StateStore(connection, "device", DeviceState)
        self.watchers = StateStore(connection, "watcher", WatcherState)
        self.sources = StateStore(connection, "source", SourceState)
        self.people = StateStore(connection, "person", KnownPerson)
        self.seen_badges = StateStore(connection, "badge", SeenBadge)
        self.secrets = StateStore(connection, "secret", str)
        self.failing_steps = StateStore(connection, "failing", FailingStep)
        self.lasting_doubts = StateStore(connection, "doubt", LastingDoubt)
        self.report_states = StateStore(connection, "report", ReportState)
        self.site_changes = StateStore(connection, "site-change", bool)  # those that History has, by version

        self.events = EventStore(connection)
        self.visits = VisitStore(connection)
        self.stretches = StretchStore(connection)
        self.mutes = MuteStore(connection)
        self.excuses = ExcuseStore(connection)
        self.lapses = LapseStore(connection)
        self.rounds = RoundStore(connection)
        self.alerts = AlertStore(connection)
        self.feed = FeedStore(connection)
        self.actions = ActionStore(connection)
        self.answers = AnswerStore(connection)
        self.set_aside = SetAsideStore(connection)
        self.entries = EntryStore(connection)
        self.shifts = ShiftStore(connection)
        self.reasons = ReasonStore(connection)
        self.sent_reports = SentReportStore(connection)
        self.timeline = TimelineReader(connection)
        self._stores = [each for each in vars(self).values() if isinstance(each, Store)]

    @property
    def head(self) -> Head:
        return self._heads.get("") or Head()

    @head.setter
    def head(self, head: Head) -> None:
        self._heads.put("", head)

    def sight(self, checkpoint: str, schedule: Schedule, span: Span) -> Sight:
        """What we could see of one checkpoint. For many at once, `evidence` reads less."""
        unwatched = self.unwatched(span, every_owner_for(checkpoint, schedule))
        return Evidence(unwatched, self.mutes.during(span, checkpoint)).sight(checkpoint, schedule, span)

    def unwatched(self, span: Span, owners: set[str]) -> list[Unwatched]:
        devices = {name: state for name in owners if (state := self.devices.get(name))}
        return [*self.stretches.during(span, sorted(owners)), *since_last_signs(devices)]

    def evidence(self, span: Span) -> Evidence:
        unwatched = [*self.stretches.during(span), *since_last_signs(self.devices.all)]
        return Evidence(unwatched, self.mutes.during(span))

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If the block raises, or what it wrote cannot be stored, memory and the tables are as before it."""
        self._flush()
        self._keep()
        self._connection.exec_driver_sql("SAVEPOINT step")
        try:
            yield
            self._flush()
        except Exception:
            # A full disk makes SQLite give up the whole transaction, and then there is no savepoint left.
            if self._connection.connection.in_transaction:
                self._connection.exec_driver_sql("ROLLBACK TO step")
                self._connection.exec_driver_sql("RELEASE step")
            for store in self._stores:
                store.discard()
            raise
        self._connection.exec_driver_sql("RELEASE step")

    def finish(self, *, judged_until: int, published: int, even_if_unchanged: bool = False) -> bool:
        """Writes all that is waiting, and says whether there is anything to commit.

        The two counters move all the time, so they are saved only along with some other change. That way a
        bare pulse writes nothing, and costs no disk sync.
        """
        self._flush()
        changed = even_if_unchanged or self._count_changed_rows() != self._rows_changed
        if changed:
            self._heads.put_even_if_unchanged(
                "", replace(self.head, judged_until=judged_until, published=published)
            )
            self._heads.flush()
            self._rows_changed = self._count_changed_rows()
        self._keep()
        return changed

    def _flush(self) -> None:
        for store in self._stores:
            store.flush()

    def _keep(self) -> None:
        for store in self._stores:
            store.keep()

    def _count_changed_rows(self) -> int:
        return int(self._connection.connection.total_changes)
