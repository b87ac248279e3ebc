"""Keeps the retained `state/` topics true, at a pace that leaves the processor to judging."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import cast, get_args

from watchclock_shared.bus.base import Packet
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.messages.topics import Thing
from watchclock_shared.messages.wire import encode
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import rfc3339
from watchclock_timer.agenda import Agenda
from watchclock_timer.queries import current, routes
from watchclock_timer.queries.handlers import Look
from watchclock_timer.queries.snapshot import Snapshot
from watchclock_timer.rules.countdown import due_soon_from

from .home_assistant import HomeAssistant

Key = tuple[Thing, str]
_TURN = SECOND // 4
_URGENT_A_TURN = 500
_ROUTINE_A_TURN = 100


class StatePublisher:
    """Holds two queues of topics that are out of date, and publishes some of each at every turn."""

    def __init__(self, host: Host, look: Look) -> None:
        self._host = host
        self._look = look
        self._home_assistant = HomeAssistant(host)
        # Dicts serve as sets that keep their order.
        self._urgent: dict[Key, None] = {}
        self._routine: dict[Key, None] = {}
        self._turning_due_soon = Agenda(["checkpoints"])
        self._turn = Every(host.clock, _TURN)
        # What the broker kept from before may name things that have ended since.
        host.bus.subscribe(host.topics.state("+", "+"), self._found_retained, echo=False)

    def note(self, touched: Mapping[Key, bool]) -> None:
        for key, urgent in touched.items():
            queue = self._urgent if urgent else self._routine
            queue[key] = None

    def refresh(self, urgent: bool) -> None:
        """Publishes everything again."""
        site = self._host.site
        self.note({("devices", name): urgent for name in site.device})
        self.note({("checkpoints", name): urgent for name in site.checkpoint})
        self.note({("routes", name): urgent for name in site.route})
        with suppress(Refusal), self._look() as snapshot:
            self.note({("alerts", name): urgent for name in snapshot.ledger.alerts.all_standing_ids()})
        if urgent:
            self._home_assistant.announce_again()

    def tick(self, judged_until: int) -> int:
        for due in self._turning_due_soon.before(judged_until):
            self._urgent["checkpoints", due.subject] = None
        if not (self._urgent or self._routine) or not self._host.bus.connected:
            return SECOND
        if self._turn.due():
            keys = [
                *self._some_of(self._urgent, _URGENT_A_TURN),
                *self._some_of(self._routine, _ROUTINE_A_TURN),
            ]
            with self._look() as snapshot:
                for key, state in self._states(snapshot, list(dict.fromkeys(keys))).items():
                    self._publish(key, state, snapshot.now)
        return self._turn.wait()

    def _some_of(self, queue: Iterable[Key], budget: int) -> Iterator[Key]:
        """A route takes as long to work out as all of its points would, so it counts for that many."""
        site = self._host.site
        for thing, name in queue:
            if budget <= 0:
                return
            route = site.route.get(name) if thing == "routes" else None
            budget -= len(route.checkpoints) if route else 1
            yield (thing, name)

    def _publish(self, key: Key, state: str | None, now: int) -> None:
        """An empty message clears the topic of a thing that has ended."""
        payload = "" if state is None else f'{state.removesuffix("}")},"as_of":"{rfc3339(now)}"}}'
        if self._host.bus.publish(self._host.topics.state(*key), payload.encode(), retain=True):
            self._urgent.pop(key, None)
            self._routine.pop(key, None)

    def _states(self, snapshot: Snapshot, keys: list[Key]) -> dict[Key, str | None]:
        """As JSON objects, or None for a thing that has ended."""
        site = snapshot.site
        states: dict[Key, str | None] = dict.fromkeys(keys)

        def named(wanted: Thing) -> list[str]:
            return [name for thing, name in keys if thing == wanted]

        for point in current.checkpoints(snapshot, [n for n in named("checkpoints") if n in site.checkpoint]):
            states["checkpoints", point.id] = encode(point).decode()
            self._expect_due_soon(point)
        for name in named("checkpoints"):
            self._home_assistant.announce("checkpoints", name, site)
        for name in named("routes"):
            self._home_assistant.announce("routes", name, site)
        for route in routes.routes(snapshot, [name for name in named("routes") if name in site.route]):
            states["routes", route.id] = encode(route).decode()
        for device in current.devices(snapshot, [name for name in named("devices") if name in site.device]):
            states["devices", device.id] = encode(device).decode()
        if alert_ids := named("alerts"):
            for alert in snapshot.ledger.alerts.standing_among(alert_ids):
                states["alerts", alert.id] = encode(alert).decode()
        return states

    def _expect_due_soon(self, point: CheckpointView) -> None:
        """Turning "due soon" is no business of the judge's, so nothing else would publish it."""
        if point.state == "ok" and point.due_at and point.threshold_seconds:
            at = due_soon_from(point.due_at, point.threshold_seconds * SECOND)
            self._turning_due_soon.wake("checkpoints", point.id, at)

    def _found_retained(self, packet: Packet) -> None:
        thing, name = packet.topic.split("/")[-2:]
        if packet.retained and thing in get_args(Thing) and name.isprintable():
            self._host.post(partial(self.note, {(cast(Thing, thing), name): True}))
