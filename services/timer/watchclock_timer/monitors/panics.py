"""The panic button on a guard's phone."""

from collections.abc import Iterable

from watchclock_shared.features.panic.alerts import PanicPressed
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import SECOND
from watchclock_timer.rules import panics as rules
from watchclock_timer.rules.arrivals import Arrival
from watchclock_timer.rules.decisions import Restate
from watchclock_timer.store.answered import Answer

from .base import Monitor


class Panics(Monitor):
    """Opens one alert for each guard who calls for help, and keeps his last point in it up to date."""

    name = "the panic button"
    minds_acknowledgements_of = ("panic",)

    def subjects(self) -> Iterable[str]:
        return self.ledger.alerts.standing("panic")

    def hear(self, arrival: Arrival) -> None:
        if isinstance(arrival.record, Panic):
            self._hear_press(arrival.record, arrival)
        elif not arrival.events:
            return
        for person, alert in list(self.ledger.alerts.standing("panic").items()):
            self.carry_out("panic", person, rules.restating(alert, *self._last_point(person)))

    def judge(self, subject: str) -> None:
        if alert := self.ledger.alerts.standing("panic").get(subject):
            self.carry_out("panic", subject, rules.ending(alert), max(alert.opened_at, self.context.now))

    def redated(self, correction: ClockCorrection) -> None:
        """A press is dated by its age, so it moves with its arrival even if it came before the error."""
        for person, alert in list(self.ledger.alerts.standing("panic").items()):
            if isinstance(alert.facts, PanicPressed) and alert.since != alert.facts.pressed_at:
                self.carry_out("panic", person, Restate(alert.facts, alert.facts.pressed_at, is_news=True))

    def _hear_press(self, panic: Panic, arrival: Arrival) -> None:
        # While ingest is down a press comes straight from the web service, with no event to show a repeat.
        key = f"panic/{panic.id}"
        if self.ledger.answers.get(key):
            return
        self.ledger.answers.add(key, Answer(), arrival.at)
        person = panic.by.id
        last_point, last_seen_at = self._last_point(person)
        press = PanicPressed(
            guard_name=panic.by.name,
            arrived_at=arrival.at,
            late_seconds=(arrival.at - arrival.happened_at) // SECOND,
            last_point_name=last_point,
            last_seen_at=last_seen_at,
        )
        standing = self.ledger.alerts.standing("panic").get(person)
        self.carry_out("panic", person, rules.opening(press, standing), max(arrival.at, self.context.now))

    def _last_point(self, person: str) -> tuple[str | None, int | None]:
        """Its name, and when he was there."""
        place = self.ledger.visits.last_place(person)
        if place is None:
            return None, None
        return self.ledger.schedules[place.checkpoint].latest.name, place.at
