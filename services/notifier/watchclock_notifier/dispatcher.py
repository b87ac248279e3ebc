"""Sends what is owed at each lane's pace, and test pushes. A push is recorded only after it has succeeded."""

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Literal

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.links import AckLinks, Grant
from watchclock_shared.features.alerts.messages import PushResult, SendTestPush
from watchclock_shared.messages.status import TargetStatus
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import Job
from watchclock_shared.site.model import Site, Target
from watchclock_shared.text.language import say, speaking
from watchclock_shared.time.durations import FOREVER

from .deliveries import Deliveries
from .rules.clock import SetBack
from .rules.health import Proof, after_delivery, after_failed_extra
from .rules.model import Lane, PushItem, lanes_of
from .rules.owed import Owed
from .rules.pacing import (
    HANGING_AFTER,
    LONGEST_SEND,
    Pace,
    after_failure,
    after_repair,
    after_success,
    longest_retry,
    next_push_at,
)
from .rules.push_text import Push, alert_to_acknowledge, from_site, word_push
from .store import Store

log = logging.getLogger("notifier")
Send = Callable[[Target, Push], PushResult]
_IDS_LOGGED = 5

_AT_ONCE = 4  # for each target


def send_safely(send: Send, target: Target, push: Push) -> PushResult:
    """Always gives a result, or whoever waits for one would wait for ever."""
    try:
        return send(target, push)
    except Exception as error:
        return PushResult(f"the push could not be made ({type(error).__name__})")  # its text may hold the URL


@dataclass(eq=False)
class _Flight:
    """A push that has been handed to a thread, and has not come back."""

    target: Target
    push: Push
    started_at: int  # in running time
    turn: Future[None] = field(default_factory=Future)
    """The thread marks it as running, unless it was given up first."""


class Dispatcher:
    """Turns what is due in each lane into one push, sends it, and takes in the result.

    Each push has a thread of its own, so a dead target delays no other. A lane has one on its way at a time,
    except that a critical one goes past any that hangs. A push that never comes back counts as failed.
    """

    def __init__(self, host: Host, store: Store, deliveries: Deliveries, send: Send) -> None:
        self._host = host
        self._store = store
        self._deliveries = deliveries
        self._send = send
        self._links = AckLinks(host.data)
        self._threads = FreeLanes(host)
        self._flights: dict[Lane, list[_Flight]] = defaultdict(list)  # oldest first
        self._stuck: set[Lane] = set()  # their latest push never came back
        # Pushes since this start, by target.
        self._delivered: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()
        # By target and url, since what one url did says nothing of the one that replaces it.
        self._proofs: dict[tuple[str, str], Proof] = {}

    def tick(self) -> int:
        """Starts every push that may go now. Returns the time when there may next be one."""
        self._give_up_lost_flights()
        now = self._host.clock.now()
        site = self._host.site  # read once, since another thread replaces it
        soonest = FOREVER
        for lane, owed in list(self._deliveries.owed.items()):
            if not owed or lane.target not in site.target or not self._may_start(lane):
                continue
            on_the_way = {item.alert.id for each in self._flights[lane] for item in each.push.about}
            if waiting := {name: each for name, each in owed.items() if name not in on_the_way}:
                at = next_push_at(self._pace(lane), waiting.values(), lane.critical, now)
                if at <= now:
                    self._start(lane, waiting, site, now)
                else:
                    soonest = min(soonest, at)
        return soonest

    def stuck_targets(self) -> list[str]:
        """Those that are owed a push which does not move, through a fault of ours and not of theirs."""
        return sorted({lane.target for lane in self._stuck if self._deliveries.owed.get(lane)})

    def retry_at_once(self, target: str) -> None:
        """Forgets a target's failures, once its settings have changed or a push has shown that it works."""
        for lane in lanes_of(target):
            pace = self._pace(lane)
            if pace.failing_since:
                self._store.paces.put(lane.name, after_repair(pace))
                self._deliveries.revive(target)

    def finish_extra(
        self, target: Target, sort: Literal["test", "prompt"], result: PushResult, started_at: int
    ) -> None:
        """A push that is about no alert spends no budget, but it does show whether the target works."""
        now = self._host.clock.now()
        if result.error is None:
            self._proofs[target.id, target.url] = after_delivery(now)
            self.retry_at_once(target.id)
        else:
            error = f"its last {sort} failed: {result.error}"
            failed = after_failed_extra(self.proof(target), error, started_at, now)
            self._proofs[target.id, target.url] = failed

    def proof(self, target: Target) -> Proof:
        return self._proofs.get((target.id, target.url), Proof())

    def set_back(self, clock: SetBack) -> None:
        for name, pace in list(self._store.paces.all.items()):
            self._store.paces.put(name, clock.pace(pace))

    def status(self, target: str) -> TargetStatus:
        now = self._host.clock.now()
        lanes = lanes_of(target)
        paces = [self._pace(lane) for lane in lanes]
        failing = next((pace for pace in paces if pace.failing_since), Pace())
        return TargetStatus(
            id=target,
            delivered=self._delivered[target],
            failed=self._failed[target],
            backlog=sum(owed.due <= now for lane in lanes for owed in self._deliveries.owed[lane].values()),
            failing_since=failing.failing_since,
            error=failing.error,
        )

    def _pace(self, lane: Lane) -> Pace:
        return self._store.paces.all.get(lane.name) or Pace()

    def _may_start(self, lane: Lane) -> bool:
        flights = self._flights[lane]
        return not flights or (lane.critical and self._age(flights[-1]) >= HANGING_AFTER)

    def _age(self, flight: _Flight) -> int:
        return self._host.clock.running() - flight.started_at

    def _give_up_lost_flights(self) -> None:
        for lane, flights in list(self._flights.items()):
            while flights and self._age(flights[0]) > LONGEST_SEND:
                never_began = flights[0].turn.cancel()
                error = "the notifier could not make the push; the computer may be short of memory"
                self._finish(lane, flights[0], PushResult(error, uncertain=not never_began))
                self._stuck.add(lane)

    def _start(self, lane: Lane, waiting: Mapping[str, Owed], site: Site, now: int) -> None:
        target = site.target[lane.target]
        items = self._deliveries.start_push(lane, waiting, now)
        with speaking(site.language_of(target)):
            push = self._with_link(word_push(items, site, now), target, site, now)
        if self._pace(lane).timeouts:
            push = replace(push, picture=None)  # it may be what stalls the line, or has it dropped
        flight = _Flight(target, push, self._host.clock.running())
        self._flights[lane].append(flight)
        self._threads.run(lane.name, partial(self._send_and_report, lane, flight))

    def _with_link(self, push: Push, target: Target, site: Site, now: int) -> Push:
        screen = site.address
        alert = alert_to_acknowledge(push.about)
        if screen and alert:
            link = self._links.url(screen, Grant(alert.id, target.id), now)
            return replace(push, link=link, acknowledges=True)
        return replace(push, link=screen)

    def _send_and_report(self, lane: Lane, flight: _Flight) -> None:
        """Sends one push. It runs on that push's own thread, so it touches no state."""
        if flight.turn.set_running_or_notify_cancel():
            result = send_safely(self._send, flight.target, flight.push)
            self._host.post(partial(self._finish, lane, flight, result))

    def _finish(self, lane: Lane, flight: _Flight, result: PushResult) -> None:
        if flight not in self._flights[lane]:
            return  # it was given up, as one that may have arrived
        self._flights[lane].remove(flight)
        self._stuck.discard(lane)
        target = flight.target
        items = flight.push.about
        now = self._host.clock.now()
        pace = self._pace(lane)
        if result.error is None:
            self._delivered[lane.target] += 1
            self._proofs[target.id, target.url] = after_delivery(now)
            log.info("Told %s of %s", lane.target, _first_ids(items))
            self.retry_at_once(lane.target)  # its other lane may still be waiting out a failure
            self._store.paces.put(lane.name, after_success(pace, now))
        else:
            self._failed[lane.target] += 1
            if result.error != pace.error:
                log.warning("Cannot push to %s, and will keep trying: %s", lane.target, result.error)
            self._store.paces.put(lane.name, after_failure(pace, result.error, result.uncertain, now))
        self._deliveries.finish_push(lane.target, items, result, longest_retry(pace))


def _first_ids(items: Sequence[PushItem]) -> str:
    ids = ", ".join(item.alert.id for item in items[:_IDS_LOGGED])
    return f"{ids} and more" if len(items) > _IDS_LOGGED else ids


class FreeLanes:
    """Gives each job the first lane of a name that has no other job. Any thread may use it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._lock = threading.Lock()
        self._busy: set[str] = set()

    def run(self, name: str, job: Job) -> None:
        with self._lock:
            numbered = (f"{name} {number}" for number in count(1))
            lane = next(each for each in numbered if each not in self._busy)
            self._busy.add(lane)

        def run_and_free() -> None:
            try:
                job()
            finally:
                with self._lock:
                    self._busy.remove(lane)

        self._host.lane(lane)(run_and_free)


class Trials:
    """Sends each test in a lane that is free, so that one which hangs keeps no other waiting."""

    def __init__(self, host: Host, dispatcher: Dispatcher, send: Send) -> None:
        self._host = host
        self._dispatcher = dispatcher
        self._send = send
        self._lock = threading.Lock()
        self._under_way: Counter[str] = Counter()  # by target
        host.rpc.answer(SendTestPush, self._test, partial(FreeLanes(host).run, "test"))

    def _test(self, test: SendTestPush) -> PushResult:
        site = self._host.site
        target = site.target.get(test.target)
        if target is None:
            raise Refusal("There is no such target", 404)
        with speaking(site.language_of(target)):
            body = say("{name} sent this to check that alerts reach you. Nothing is wrong.", name=test.author)
            push = Push(title=from_site(site, say("test push")), body=body, priority="info")
        with self._lock:
            if self._under_way[target.id] >= _AT_ONCE:
                raise Refusal(f"{target.label} has not yet answered the earlier tests; wait for those", 429)
            self._under_way[target.id] += 1
        started_at = self._host.clock.now()
        result = send_safely(self._send, target, push)
        with self._lock:
            self._under_way[target.id] -= 1
        log.info("A test push to %s, for %r: %s", target.id, test.author, result.error or "delivered")
        self._host.post(partial(self._dispatcher.finish_extra, target, "test", result, started_at))
        return result
