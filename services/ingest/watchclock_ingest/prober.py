"""Connects to devices that have a `probe`, as their sign of life."""

import socket
from collections.abc import Callable
from functools import partial

from watchclock_shared.features.devices.records import Probed
from watchclock_shared.features.devices.site import PROBE_EVERY
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import SECOND

from .spool import Spool

Connect = Callable[[tuple[str, int]], bool]
_PATIENCE = 3 * SECOND


def accepts_connection(address: tuple[str, int]) -> bool:
    try:
        socket.create_connection(address, _PATIENCE / SECOND).close()
    except (OSError, UnicodeError):
        return False
    return True


class Prober:
    """Tries all the devices at once, in rounds.

    Each round's successes become one record, so that many devices cost one disk sync.
    """

    def __init__(self, host: Host, spool: Spool, connect: Connect) -> None:
        self._host = host
        self._spool = spool
        self._connect = connect
        self._round = Every(host.clock, PROBE_EVERY)
        self._patience = Every(host.clock, _PATIENCE)
        self._trying: set[str] = set()
        self._answered: list[str] = []

    def tick(self) -> None:
        round_is_over = not self._trying or self._patience.wait() <= 0
        if self._answered and round_is_over:
            self._spool.append(Probed(self._answered))
            self._spool.commit()
            self._answered = []
        if self._round.due():
            self._patience.restart()
            for device in self._host.site.devices:
                if device.probe and device.id not in self._trying:
                    self._trying.add(device.id)
                    run_in_lane = self._host.lane(f"probe {device.id}")
                    run_in_lane(partial(self._try, device.id, device.probe))

    def _try(self, device: str, address: tuple[str, int]) -> None:
        """Runs on the device's own thread, so it touches no state."""
        answered = self._connect(address)
        self._host.post(partial(self._tried, device, answered))

    def _tried(self, device: str, answered: bool) -> None:
        self._trying.discard(device)
        if answered:
            self._answered.append(device)
