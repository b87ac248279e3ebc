"""Keeps the timer's copy of people's names and badges the same as users.db."""

import sqlite3
from collections.abc import Callable
from concurrent.futures import Future

from watchclock_shared.features.people.messages import SetRoster
from watchclock_shared.messages.question import Done
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import MINUTE, SECOND


class RosterSender:
    """Keeps the timer's copy of people's names and badges the same as users.db.

    It reads the file every few seconds, since `watchclock user` changes that without telling us. A roster is
    sent until the timer confirms it, and then each minute, since the ledger may be restored.
    """

    def __init__(self, host: Host, read_roster: Callable[[], SetRoster]) -> None:
        self._host = host
        self._read_roster = read_roster
        self._time_to_look = Every(host.clock, 2 * SECOND)
        self._time_to_repeat = Every(host.clock, MINUTE, first=MINUTE)
        self._sent: SetRoster | None = None
        self._answer: Future[Done] = Future()

    def tick(self) -> None:
        """Sends the roster if that is due. It waits for the disk, so it is not for the event loop."""
        if not self._time_to_look.due():
            return
        try:
            roster = self._read_roster()
        except sqlite3.Error:
            return  # the timer keeps the roster that it has, and every page tells of the fault
        gave_up = self._answer.cancel()  # this fails if the answer has come
        is_confirmed = not gave_up and self._answer.exception() is None
        if roster != self._sent or not is_confirmed or self._time_to_repeat.due():
            self._sent = roster
            self._answer = self._host.rpc.ask("timer", roster)
