"""Test pushes, which someone asks for and waits on."""

import logging
import threading
from collections import Counter
from functools import partial
from itertools import count

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.commands import PushResult, SendTestPush
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import Job

from .dispatcher import Dispatcher, Send, send_safely
from .rules.push_text import Push

log = logging.getLogger("notifier")
_AT_ONCE = 4  # for each target


class Trials:
    """Sends each test in a lane that is free, so that one which hangs keeps no other waiting."""

    def __init__(self, host: Host, dispatcher: Dispatcher, send: Send) -> None:
        self._host = host
        self._dispatcher = dispatcher
        self._send = send
        self._lock = threading.Lock()
        self._busy_lanes: set[int] = set()
        self._under_way: Counter[str] = Counter()  # by target
        host.rpc.answer(SendTestPush, self._test, self._run_in_free_lane)

    def _run_in_free_lane(self, job: Job) -> None:
        with self._lock:
            number = next(each for each in count(1) if each not in self._busy_lanes)
            self._busy_lanes.add(number)

        def run_and_free() -> None:
            try:
                job()
            finally:
                with self._lock:
                    self._busy_lanes.remove(number)

        self._host.lane(f"test {number}")(run_and_free)

    def _test(self, test: SendTestPush) -> PushResult:
        site = self._host.site
        target = site.target.get(test.target)
        if target is None:
            raise Refusal("There is no such target", 404)
        push = Push(
            title=f"{site.settings.label}: test push",
            body=f"{test.author} sent this to check that alerts reach you. Nothing is wrong.",
            priority="info",
        )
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
