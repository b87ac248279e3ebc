"""A period that a service checks on each tick."""

from ..time.clock import Clock


class Every:
    """True once in each period, by running time, so that no change of the clock can stall it.

    It is first due after `first` milliseconds. With only `restart` and `wait`, it serves as a countdown.
    """

    def __init__(self, clock: Clock, period: int, first: int = 0) -> None:
        self._running = clock.running
        self._period = period
        self._next = clock.running() + first

    def due(self) -> bool:
        if self.wait() > 0:
            return False
        self.restart()
        return True

    def wait(self) -> int:
        """The milliseconds until it is due: zero or less once it is."""
        return self._next - self._running()

    def restart(self, wait: int | None = None) -> None:
        """Makes it due after a whole period, or after that wait."""
        self._next = self._running() + (self._period if wait is None else wait)
