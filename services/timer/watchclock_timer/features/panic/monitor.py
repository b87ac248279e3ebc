"""The panic button on a guard's phone."""

from collections.abc import Iterable

from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.panic.alerts import PanicPressed, Whereabouts
from watchclock_shared.features.panic.messages import PanicWaiting
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import Scan
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import SECOND
from watchclock_timer.engine.alerts import carry_out
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.commands import Acted
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Restate
from watchclock_timer.engine.ledger.actions import Answer
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.location.places import nearest_point

from . import rules


class Panics(Monitor):
    """Opens one alert for each guard who calls for help, and keeps his last point in it up to date."""

    name = "the panic button"
    hears = (Panic, Scan, Heard)
    minds_acknowledgements_of = ("panic",)

    def subjects(self) -> Iterable[str]:
        return self.ledger.alerts.standing("panic")

    def hear(self, arrival: Arrival) -> None:
        if isinstance(arrival.record, Panic):
            _hear_press(self.context, arrival.record, arrival)
        elif not arrival.events:
            return
        for person, alert in list(self.ledger.alerts.standing("panic").items()):
            self.carry_out("panic", person, rules.restating(alert, *_last_point(self.ledger, person)))

    def judge(self, subject: str) -> None:
        if alert := self.ledger.alerts.standing("panic").get(subject):
            self.carry_out("panic", subject, rules.ending(alert), max(alert.opened_at, self.context.now))

    def redated(self, correction: ClockCorrection) -> None:
        """Dates each alert by its press, which moves with its arrival even if it came before the error."""
        for person, alert in list(self.ledger.alerts.standing("panic").items()):
            if isinstance(alert.facts, PanicPressed) and alert.since != alert.facts.pressed_at:
                self.carry_out("panic", person, Restate(alert.facts, alert.facts.pressed_at, is_news=True))


def take_waiting_press(context: Context, waiting: PanicWaiting, now: int) -> None:
    """Hears a press out of its turn, without moving judged time. It comes again among ingest's records."""
    _hear_press(context, waiting.panic, Arrival(waiting.panic, now))


def _hear_press(context: Context, panic: Panic, arrival: Arrival) -> None:
    ledger = context.ledger
    # A press that came straight from the web service has no raw event by which to know it again.
    key = f"panic/{panic.id}"
    if ledger.answers.get(key):
        return
    ledger.answers.add(key, Answer(), arrival.at)
    found = None
    if panic.position:
        metres, name = nearest_point(context, panic.position) or (0, None)
        found = Whereabouts(position=panic.position, at=arrival.happened_at, near=name, near_metres=metres)
    if not panic.is_only_position:
        _raise_alert(context, panic, arrival, found)
    alert = ledger.alerts.standing("panic").get(panic.by.id)
    if found and alert and (decision := rules.locating(alert, found)):
        carry_out(context, "panic", panic.by.id, decision, max(arrival.at, context.now))


def _raise_alert(context: Context, panic: Panic, arrival: Arrival, found: Whereabouts | None) -> None:
    ledger = context.ledger
    person = panic.by.id
    last_point, last_seen_at = _last_point(ledger, person)
    press = PanicPressed(
        guard_name=panic.by.name,
        arrived_at=arrival.at,
        late_seconds=(arrival.at - arrival.happened_at) // SECOND,
        last_point_name=last_point,
        last_seen_at=last_seen_at,
        whereabouts=found,
    )
    decision = rules.opening(press, ledger.alerts.standing("panic").get(person))
    carry_out(context, "panic", person, decision, max(arrival.at, context.now))
    context.announce(Acted(panic.by.name, person, arrival.happened_at, arrival.received_at))


def _last_point(ledger: Ledger, person: str) -> tuple[str | None, int | None]:
    """The name of the point where he was last seen, and when he was there."""
    place = ledger[VisitStore].last_place(person)
    if place is None:
        return None, None
    return ledger[Schedules][place.checkpoint].latest.name, place.at
