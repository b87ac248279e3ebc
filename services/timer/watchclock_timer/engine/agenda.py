"""When each thing next needs judging, so that a pulse costs nothing for what is not due."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from watchclock_shared.time.durations import FOREVER


class Due(NamedTuple):
    at: int
    rank: int
    monitor: str
    subject: str


class Agenda:
    """Keeps only the earliest wake of each subject. Waking early is harmless: it then asks for its next.

    It lives in memory alone. After a start, every monitor's subjects are all woken.
    """

    def __init__(self, monitors: Sequence[str]) -> None:
        """Makes an empty one. Subjects that are due at one instant come in the order of their `monitors`."""
        self._ranks = {monitor: rank for rank, monitor in enumerate(monitors)}
        self._heap: list[Due] = []
        self._earliest: dict[tuple[str, str], int] = {}
        self._awaiting: dict[str, set[tuple[str, str]]] = defaultdict(set)

    def wake(self, monitor: str, subject: str, at: int) -> None:
        if at < self._earliest.get((monitor, subject), FOREVER):
            heappush(self._heap, Due(at, self._ranks[monitor], monitor, subject))
            self._earliest[monitor, subject] = at

    def await_device(self, monitor: str, subject: str, device: str) -> None:
        """Wakes the subject once the device's next sign, or its silence, has settled what we could see."""
        self._awaiting[device].add((monitor, subject))

    def device_settled(self, device: str, now: int) -> None:
        for monitor, subject in self._awaiting.pop(device, ()):
            self.wake(monitor, subject, now)

    def clear(self) -> None:
        self._heap.clear()
        self._earliest.clear()

    def before(self, end: int) -> Iterator[Due]:
        """Takes what is due strictly before `end`, since what arrives at an instant is heard before it."""
        while self._heap and self._heap[0].at < end:
            due = heappop(self._heap)
            if self._earliest.get((due.monitor, due.subject)) == due.at:
                del self._earliest[due.monitor, due.subject]
                yield due

    @property
    def next_at(self) -> int:
        """The earliest time at which anything may be due."""
        return self._heap[0].at if self._heap else FOREVER
