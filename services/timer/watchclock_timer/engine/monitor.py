"""The one interface between the judge and whatever it watches."""

from collections.abc import Iterable
from typing import ClassVar

from watchclock_shared.features import Rule
from watchclock_shared.messages.records import Record
from watchclock_shared.time.correction import ClockCorrection

from . import alerts
from .arrivals import Arrival
from .context import Context
from .decisions import Decision, Wait
from .unwatched import Unwatched
from .vitals import Vitals

EVERY_SUBJECT = ""
"""What may be misjudged while a monitor's `configure` or `begin` is failing."""


class Monitor:
    """Watches one sort of thing: it fetches facts from the ledger, asks a rule, and stores the answer.

    Most need only `configure`, `subjects`, `hear` and `judge`. Each call either takes full effect or, if it
    raises, none. A monitor must therefore keep what it remembers in the ledger, never in attributes of its
    own.
    """

    name: ClassVar[str]
    """Its name on the agenda. It is also what people read if it fails: "a fault with watchers"."""
    hears: ClassVar[tuple[type[Record], ...]] = ()
    """The sorts of record that `hear` is given. No other costs it anything."""
    minds_acknowledgements_of: ClassVar[tuple[Rule, ...]] = ()
    """When an alert of one of these rules is acknowledged, its subject is judged again."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.ledger = context.ledger

    def configure(self, since: int) -> None:
        """Takes up the site file, which applies from `since`. It is called at each start and each edit."""

    def subjects(self) -> Iterable[str]:
        """All that it judges. Each is woken after `configure`, even if that failed."""
        return ()

    def begin(self, at: int) -> None:
        """Starts counting from `at`, when ingest was heard for the first time ever."""

    def hear(self, arrival: Arrival) -> None:
        """Takes one record, once all that fell due before it has been judged.

        If this raised, the record comes again after the next start, with `arrival.stale` set.
        """

    def judge(self, subject: str) -> None:
        """The time that the subject was woken for has come. Decide, and wake it for its next."""

    def check(self, vitals: Vitals) -> None:
        """Looks at Watchclock's own health, every few seconds by the clock, even while judged time stands
        still.
        """

    def redated(self, correction: ClockCorrection) -> None:
        """Works out again what follows from the ledger, which has just been re-dated."""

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
        """Makes up for the time from `failed_at` until now, in which the subject could not be judged."""

    # These are for a monitor's own use.

    def wake(self, subject: str, at: int = 0) -> None:
        self.context.wake(self.name, subject, at)

    def carry_out(self, rule: Rule, subject: str, decision: Decision, at: int | None = None) -> None:
        """Does what a rule decided: changes the alert, or wakes the subject when the rule asked."""
        if not isinstance(decision, Wait):
            alerts.carry_out(self.context, rule, subject, decision, at)
            return
        if decision.until is not None:
            self.wake(subject, decision.until)
        for device in decision.devices:
            self.context.agenda.await_device(self.name, subject, device)
