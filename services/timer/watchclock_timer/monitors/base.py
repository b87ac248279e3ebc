"""The one interface between the judge and whatever it watches."""

from collections.abc import Iterable
from typing import ClassVar

from watchclock_shared.features import Rule
from watchclock_shared.time.correction import ClockCorrection
from watchclock_timer import alerts
from watchclock_timer.context import Context
from watchclock_timer.rules.arrivals import Arrival
from watchclock_timer.rules.decisions import Decision, Wait
from watchclock_timer.rules.sight import Unwatched
from watchclock_timer.rules.system import Vitals

EVERY_SUBJECT = ""
"""What may be misjudged while a monitor's `configure` or `begin` is failing."""


class Monitor:
    """Override what you need; most monitors need only `configure`, `subjects`, `hear` and `judge`.

    Each call either takes full effect or, if it raises, none. A monitor must therefore keep what it
    remembers in the ledger, never in attributes of its own.
    """

    name: ClassVar[str]
    """Its name on the agenda. It is also what people read if it fails: "a fault with watchers"."""
    minds_acknowledgements_of: ClassVar[tuple[Rule, ...]] = ()
    """When an alert of one of these rules is acknowledged, its subject is judged again."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.ledger = context.ledger

    def configure(self, since: int) -> None:
        """At each start and each edit of the site file, which applies from `since`."""

    def subjects(self) -> Iterable[str]:
        """All that it judges. Each is woken after `configure`, even if that failed."""
        return ()

    def begin(self, at: int) -> None:
        """Ingest has been heard for the first time ever. Nothing was expected of anyone before `at`."""

    def hear(self, arrival: Arrival) -> None:
        """For every record, once all that fell due before it has been judged.

        If this raised, the record comes again after the next start, with `arrival.stale` set.
        """

    def judge(self, subject: str) -> None:
        """The time that the subject was woken for has come. Decide, and wake it for its next."""

    def check(self, vitals: Vitals) -> None:
        """Every few seconds by the clock, even while ingest has stopped and so judged time stands still."""

    def redated(self, correction: ClockCorrection) -> None:
        """The computer's clock has been put right, and every `Stamp` in the ledger has been moved."""

    # The rest are for a monitor whose failure could get a guard blamed.

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        """The time that we cannot be sure of, if this monitor could not hear that record."""
        return []

    def doubt_while_failing(self, subject: str) -> list[Unwatched]:
        """The time that we cannot be sure of, if this monitor cannot judge that subject, or EVERY_SUBJECT."""
        return []

    def reconsider(self, doubt: Unwatched) -> None:
        """Some time, which may be long past, has just been put in doubt."""

    def recover(self, subject: str, failed_at: int) -> None:
        """The subject could not be judged from `failed_at` until now."""

    # These are for a monitor's own use.

    def wake(self, subject: str, at: int = 0) -> None:
        self.context.wake(self.name, subject, at)

    def carry_out(self, rule: Rule, subject: str, decision: Decision, at: int | None = None) -> None:
        if not isinstance(decision, Wait):
            alerts.carry_out(self.context, rule, subject, decision, at)
            return
        if decision.until is not None:
            self.wake(subject, decision.until)
        for device in decision.devices:
            self.context.agenda.await_device(self.name, subject, device)
