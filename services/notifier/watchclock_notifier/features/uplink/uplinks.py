"""Keeps a reporter for each `[[control_room]]`. A site that has none loads nothing more."""

from dataclasses import replace
from typing import TYPE_CHECKING

from watchclock_notifier.feature import Context, Worker
from watchclock_shared.messages.status import Beat, NotifierStatus
from watchclock_shared.time.durations import SECOND

if TYPE_CHECKING:
    from .reporter import Reporter
    from .watching import Watching


class Uplinks(Worker):
    def __init__(self, notifier: Context) -> None:
        self._host = notifier.host
        self._watching: Watching | None = None
        self._reporters: dict[str, Reporter] = {}

    def hear(self, beat: Beat) -> None:
        if self._watching:
            self._watching.hear(beat)

    def tick(self) -> None:
        rooms = self._host.site.control_room
        self._reporters = {
            name: each
            for name, each in self._reporters.items()
            if name in rooms and each.room.url == rooms[name].url
        }
        if not rooms:
            return
        from .reporter import Reporter
        from .watching import Watching

        self._watching = self._watching or Watching(self._host)
        self._watching.tick()
        for name, room in rooms.items():
            if name not in self._reporters:
                self._reporters[name] = Reporter(self._host, room, self._watching)
            self._reporters[name].tick(room)

    def wait(self) -> int:
        return min((each.wait() for each in self._reporters.values()), default=SECOND)

    def add_status(self, status: NotifierStatus) -> NotifierStatus:
        return replace(status, control_rooms=[each.status() for each in self._reporters.values()])
