"""Carries requests to a control room without holding up the notifier."""

from collections.abc import Callable
from functools import partial

from watchclock_shared.features.uplink.calling import Answer, Caller
from watchclock_shared.runtime.host import Host


class Line:
    """One request at a time, on a thread of its own. `then` is called on the service's thread."""

    def __init__(self, host: Host, name: str) -> None:
        self._host = host
        self._name = name
        self._caller = Caller()

    def call(self, method: str, url: str, body: Callable[[], bytes], then: Callable[[Answer], None]) -> None:
        def call() -> None:
            try:
                answer = self._caller.call(method, url, body())
            except OSError:
                answer = Answer(failure="What was to be sent cannot be read")
            self._host.post(partial(then, answer))

        self._host.lane(self._name)(call)
