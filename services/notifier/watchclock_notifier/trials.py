"""Test pushes, which someone asks for and waits on."""

import logging
import threading
from collections import Counter
from functools import partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import PushResult, SendTestPush
from watchclock_shared.runtime.host import Host

from .dispatcher import Dispatcher, Send, send_safely
from .free_lanes import FreeLanes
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
        self._under_way: Counter[str] = Counter()  # by target
        host.rpc.answer(SendTestPush, self._test, partial(FreeLanes(host).run, "test"))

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
