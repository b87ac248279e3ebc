"""Keeps a fault in one part of the timer from harming the others, and makes sure that someone hears of it."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from watchclock_shared.features.engine.alerts import RuleFailed
from watchclock_shared.time.durations import FOREVER

from . import alerts
from .context import Context
from .decisions import Open, Resolve
from .ledger.faults import LastingDoubt
from .ledger.ledger import is_storage_failure
from .unwatched import Unwatched

T = TypeVar("T")
log = logging.getLogger("timer")


@dataclass(frozen=True, slots=True)
class Outcome(Generic[T]):
    result: T | None = None
    error: Exception | None = None


class Faults:
    """Runs steps so that a failure can be undone, and keeps the one alert for each part that has failed.

    A savepoint for each step would slow every check-in, so `careful` is off until something has failed. Until
    then an exception ends the whole transaction, and `Transactions` does it again with a careful judge.
    """

    def __init__(self, context: Context, careful: bool) -> None:
        self._context = context
        self.careful = careful
        self._logged: set[tuple[str, type]] = set()

    def attempt(self, step: Callable[..., T], *arguments: object) -> Outcome[T]:
        """Runs a step, and if it raises, undoes it and gives the error. A failing disk still ends it all."""
        if not self.careful:
            return Outcome(step(*arguments))
        try:
            with self._context.ledger.all_or_nothing():
                return Outcome(step(*arguments))
        except Exception as error:
            if is_storage_failure(error):
                raise
            return Outcome(error=error)

    def tell(self, part: str, error: Exception, at: int) -> None:
        """Opens the one alert for a part that has failed, and logs each sort of error once."""
        if (part, type(error)) not in self._logged:
            self._logged.add((part, type(error)))
            log.error("There is a fault with %s. The rest carries on.", part, exc_info=error)
        facts = RuleFailed(part=part, error=type(error).__name__, at=at)
        alerts.carry_out(self._context, "rule_failed", part, Open(facts, since=at), at)

    def add_doubt(self, part: str, doubts: Iterable[Unwatched]) -> list[Unwatched]:
        """Gives those that were not on record already, from an earlier failure.

        A doubt with no end lasts until `part` is mended.
        """
        ledger = self._context.ledger
        stretches = ledger.stretches
        added = []
        for doubt in doubts:
            if doubt.end == FOREVER:
                ledger.lasting_doubts.put(f"{part}/{doubt.owner}", LastingDoubt(part, doubt.owner))
            on_record = stretches.during((doubt.start, doubt.start), [doubt.owner])
            if not any(each.cause == doubt.cause and each.end >= doubt.end for each in on_record):
                stretches.add(doubt)
                added.append(doubt)
        return added

    def resolve_if_mended(self, part: str) -> None:
        context = self._context
        ledger = context.ledger
        still_failing = any(step.part == part for step in ledger.failing_steps.all.values())
        if still_failing or ledger.set_aside.holds_any_for(part):
            return
        alerts.carry_out(context, "rule_failed", part, Resolve("corrected"))
        for key, doubt in list(ledger.lasting_doubts.all.items()):
            if doubt.part == part:
                ledger.lasting_doubts.remove(key)
                if not any(other.owner == doubt.owner for other in ledger.lasting_doubts.all.values()):
                    ledger.stretches.end(doubt.owner, "fault", context.now)
