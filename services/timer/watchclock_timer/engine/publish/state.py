"""Keeps the retained `state/` topics true, at a pace that leaves the processor to judging."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import cast

from watchclock_shared.bus.base import Packet
from watchclock_shared.errors import Refusal
from watchclock_shared.messages.topics import Thing
from watchclock_shared.messages.wire import encode
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import rfc3339
from watchclock_timer.engine.agenda import Agenda
from watchclock_timer.engine.feature import Features
from watchclock_timer.engine.queries import Look, Snapshot

Key = tuple[Thing, str]
_TURN = SECOND // 4
_URGENT_A_TURN = 500
_ROUTINE_A_SECOND = 400


class StatePublisher:
    """Holds two queues of topics that are out of date, and publishes some of each at every turn."""

    def __init__(self, host: Host, features: Features, look: Look) -> None:
        self._host = host
        self._look = look
        self._topics = features.topics
        self._announcers = [announcer(host) for announcer in features.announcers]
        # Dicts serve as sets that keep their order.
        self._urgent: dict[Key, None] = {}
        self._routine: dict[Key, None] = {}
        self._changing = Agenda(list(features.topics))
        self._turn = Every(host.clock, _TURN)
        self._routine_turn = Every(host.clock, SECOND)
        # What the broker kept from before may name things that have ended since.
        host.bus.subscribe(host.topics.state("+", "+"), self._found_retained, echo=False)

    def note(self, touched: Mapping[Key, bool]) -> None:
        for key, urgent in touched.items():
            queue = self._urgent if urgent else self._routine
            queue[key] = None

    def refresh(self, urgent: bool) -> None:
        """Publishes everything again."""
        with suppress(Refusal), self._look() as snapshot:
            for thing, topic in self._topics.items():
                self.note({(thing, name): urgent for name in topic.names(snapshot)})
        for announcer in self._announcers if urgent else ():
            announcer.announce_again()

    def tick(self, judged_until: int) -> int:
        for due in self._changing.before(judged_until):
            self._urgent[cast(Thing, due.monitor), due.subject] = None
        if not (self._urgent or self._routine) or not self._host.bus.connected:
            return SECOND
        if self._turn.due():
            routine_budget = _ROUTINE_A_SECOND if self._routine and self._routine_turn.due() else 0
            keys = [
                *self._some_of(self._urgent, _URGENT_A_TURN),
                *self._some_of(self._routine, routine_budget),
            ]
            with self._look() as snapshot:
                for key, state in self._states(snapshot, list(dict.fromkeys(keys))).items():
                    self._publish(key, state, snapshot.now)
        return self._turn.wait()

    def _some_of(self, queue: Iterable[Key], budget: int) -> Iterator[Key]:
        """The first in the queue, until their cost has used up the budget."""
        site = self._host.site
        for thing, name in queue:
            if budget <= 0:
                return
            budget -= self._topics[thing].cost(site, name)
            yield (thing, name)

    def _publish(self, key: Key, state: str | None, now: int) -> None:
        """An empty message clears the topic of a thing that has ended."""
        payload = "" if state is None else f'{state.removesuffix("}")},"as_of":"{rfc3339(now)}"}}'
        if self._host.bus.publish(self._host.topics.state(*key), payload.encode(), retain=True):
            self._urgent.pop(key, None)
            self._routine.pop(key, None)

    def _states(self, snapshot: Snapshot, keys: list[Key]) -> dict[Key, str | None]:
        """Each one's state as a JSON object, or None for a thing that has ended."""
        states: dict[Key, str | None] = dict.fromkeys(keys)
        for thing, topic in self._topics.items():
            names = [name for sort, name in keys if sort == thing]
            for view in topic.views(snapshot, names) if names else ():
                states[thing, view.id] = encode(view).decode()
                if at := topic.changes_at(view):
                    self._changing.wake(thing, view.id, at)
        for announcer in self._announcers:
            for thing, name in keys:
                announcer.announce(thing, name, snapshot.site)
        return states

    def _found_retained(self, packet: Packet) -> None:
        thing, name = packet.topic.split("/")[-2:]
        if packet.retained and thing in self._topics and name.isprintable():
            self._host.post(partial(self.note, {(thing, name): True}))
