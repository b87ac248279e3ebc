"""One piece of the judge's work, one commit."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.topics import Thing
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Site
from watchclock_shared.storage.alchemy import Database
from watchclock_shared.storage.database import explain
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import FOREVER

from .clock.rules import ClockState
from .context import Errand
from .feature import Features
from .judge import Judge
from .ledger.ledger import Copies, is_storage_failure

T = TypeVar("T")
log = logging.getLogger("timer")


class LedgerUnavailable(Refusal):
    def __init__(self) -> None:
        super().__init__(later("The timer cannot write to its ledger, so nothing was changed"), 503)


@dataclass(frozen=True, slots=True)
class Committed:
    """How things stood after the last transaction. Other threads read this, and never the judge."""

    site: Site
    copies: Copies = field(default_factory=dict)
    judged_until: int = 0
    next_due: int = FOREVER
    sequence: int = 0
    commits: int = 0
    clock: ClockState = field(default_factory=ClockState)


class Transactions:
    """Runs work with the judge inside a transaction, so that facts, alerts and the feed change together.

    After a rollback the judge's memory is ahead of the ledger, so it is dropped and loaded afresh.
    """

    def __init__(self, host: Host, database: Database, features: Features, epoch: str) -> None:
        self._features = features
        self._host = host
        self._database = database
        self._epoch = epoch
        self._judge: Judge | None = None
        self._careful = False
        self.committed = Committed(host.site)
        self.problem: str | None = None
        """Why the ledger cannot be written, while that is so."""
        self.published: int | None = None
        """How much of the feed the broker has had, once the publisher knows. The next commit saves it."""
        self.errands: list[Errand] = []
        """Those that monitors have asked for, and nobody has started."""
        self._touched: dict[tuple[Thing, str], bool] = {}

    def run(self, work: Callable[[Judge], T], even_if_unchanged: bool = False) -> T:
        """Does the work in one commit. It may be run twice, so it must change nothing but the ledger."""
        try:
            return self._run_once(work, even_if_unchanged)
        except LedgerUnavailable:
            raise
        except Exception as error:
            if self._careful:
                raise
            # A careful judge finds which step it was, and logs the traceback if it happens again.
            log.warning("A transaction failed (%s), so each step now runs on its own", type(error).__name__)
            self._careful = True
        return self._run_once(work, even_if_unchanged)

    def take_touched(self) -> dict[tuple[Thing, str], bool]:
        """Whose retained state has changed since this was last asked, and whether that is urgent."""
        touched = self._touched
        self._touched = {}
        return touched

    def _run_once(self, work: Callable[[Judge], T], even_if_unchanged: bool) -> T:
        site = self._host.site
        judge = self._judge
        self._judge = None  # it is put back only after the commit
        try:
            with self._database.write() as connection:
                if judge is None or judge.ledger.has_reconnected():
                    judge = Judge(
                        self._host, connection, self._features, epoch=self._epoch, careful=self._careful
                    )
                elif site is not judge.context.site:
                    judge.configure(site, self._host.clock.now())
                result = work(judge)
                changed = judge.ledger.finish(
                    judged_until=judge.context.now,
                    published=judge.ledger.head.published if self.published is None else self.published,
                    even_if_unchanged=even_if_unchanged,
                )
                copies = judge.ledger.copies_for_readers()
        except Exception as error:
            if not is_storage_failure(error):
                raise
            self._note_problem(explain(error, self._database.path.name))
            raise LedgerUnavailable from None
        self._judge = judge
        self._note_commit(judge, changed, copies)
        return result

    def _note_problem(self, problem: str) -> None:
        if problem != self.problem:
            log.error("%s", problem)
        self.problem = problem

    def _note_commit(self, judge: Judge, changed: bool, copies: Copies) -> None:
        context = judge.context
        self.committed = Committed(
            site=context.site,
            copies=copies,
            judged_until=context.now,
            next_due=context.agenda.next_at,
            sequence=judge.ledger.head.sequence,
            commits=self.committed.commits + changed,
            clock=judge.ledger.head.clock,
        )
        if changed:
            self.problem = None
        self._host.clock.at_least(context.now - 1)
        for key, urgent in context.touched.items():
            self._touched[key] = urgent or self._touched.get(key, False)
        context.touched.clear()
        while context.errands:
            self.errands.append(context.errands.pop(0))
        while context.after_commit:
            context.after_commit.pop(0)()
