"""Sends what is owed, at each lane's pace. A push is recorded only after it has succeeded."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from watchclock_shared.ack_links import AckLinks, Grant
from watchclock_shared.messages.commands import PushResult
from watchclock_shared.messages.status import TargetStatus
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Site, Target
from watchclock_shared.time.durations import FOREVER

from .deliveries import Deliveries
from .rules.clock import SetBack
from .rules.lanes import Lane, lanes_of
from .rules.links import alert_to_acknowledge
from .rules.model import PushItem
from .rules.pacing import Pace, after_failure, after_repair, after_success, longest_retry, next_push_at
from .rules.proof import Proof, after_delivery, after_failed_extra
from .rules.push_text import Push, word_push
from .store import Store

log = logging.getLogger("notifier")
Send = Callable[[Target, Push], PushResult]
_IDS_LOGGED = 5


def send_safely(send: Send, target: Target, push: Push) -> PushResult:
    """Always gives a result, or whoever waits for one would wait for ever."""
    try:
        return send(target, push)
    except Exception as error:
        return PushResult(f"the push could not be made ({type(error).__name__})")  # its text may hold the URL


class Dispatcher:
    """Turns what is due in each lane into one push, sends it, and takes in the result.

    A lane has one push on its way at a time, on a thread of its own, so a dead target delays no other.
    """

    def __init__(self, host: Host, store: Store, deliveries: Deliveries, send: Send) -> None:
        self._host = host
        self._store = store
        self._deliveries = deliveries
        self._send = send
        self._links = AckLinks(host.data)
        self._sending: set[Lane] = set()
        # Pushes since this start, by target.
        self._delivered: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()
        # By target and url, since what one url did says nothing of the one that replaces it.
        self._proofs: dict[tuple[str, str], Proof] = {}

    def tick(self) -> int:
        """Starts every push that may go now. Returns the time when there may next be one."""
        now = self._host.clock.now()
        site = self._host.site  # read once, since another thread replaces it
        soonest = FOREVER
        for lane, owed in list(self._deliveries.owed.items()):
            if not owed or lane in self._sending or lane.target not in site.target:
                continue
            at = next_push_at(self._pace(lane), owed.values(), lane.critical, now)
            if at <= now:
                self._start(lane, site, now)
            else:
                soonest = min(soonest, at)
        return soonest

    def retry_at_once(self, target: str) -> None:
        """For when a target's settings have changed, or some push has shown that it works."""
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

    def _start(self, lane: Lane, site: Site, now: int) -> None:
        target = site.target[lane.target]
        items = self._deliveries.start_push(lane, now)
        push = self._with_link(word_push(items, site, now), target, site, now)
        self._sending.add(lane)
        run_in_lane = self._host.lane(lane.name)
        run_in_lane(partial(self._send_and_report, lane, target, push))

    def _with_link(self, push: Push, target: Target, site: Site, now: int) -> Push:
        screen = site.settings.url
        alert = alert_to_acknowledge(push.about)
        if screen and alert:
            link = self._links.url(screen, Grant(alert.id, target.id), now)
            return replace(push, link=link, acknowledges=True)
        return replace(push, link=screen)

    def _send_and_report(self, lane: Lane, target: Target, push: Push) -> None:
        """Runs on the lane's thread, so it touches no state."""
        result = send_safely(self._send, target, push)
        self._host.post(partial(self._finish, lane, target, push.about, result))

    def _finish(self, lane: Lane, target: Target, items: Sequence[PushItem], result: PushResult) -> None:
        now = self._host.clock.now()
        pace = self._pace(lane)
        self._sending.discard(lane)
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
