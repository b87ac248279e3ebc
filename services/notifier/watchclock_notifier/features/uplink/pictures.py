"""Hands a control room each alert's picture, once, on a line that no report waits behind."""

from dataclasses import replace
from functools import partial
from http import HTTPStatus

from watchclock_shared.features.control_room.link import LARGEST_PICTURE, ReportedAlert
from watchclock_shared.features.uplink.calling import Answer
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.pictures import picture_path
from watchclock_shared.time.durations import SECOND

from .line import Line

_HEAD_START = 400
"""An alert waits so many milliseconds for its picture, so that the push can have it."""
_MOST_TRIES = 3


class Pictures:
    def __init__(self, host: Host, room: ControlRoom) -> None:
        self._host = host
        self._url = f"{room.url}/pictures/"
        self._line = Line(host, f"pictures for {room.id}")
        self._is_there: dict[str, bool] = {}  # false if it never will be
        self._tries: dict[str, int] = {}  # for those that are wanted
        self._sending: str | None = None
        self._pause = Every(host.clock, 10 * SECOND)
        self.head_start = Every(host.clock, _HEAD_START)

    @property
    def is_busy(self) -> bool:
        return bool(self._tries)

    def want(self, alerts: list[ReportedAlert]) -> None:
        names = dict.fromkeys(each.picture for each in alerts if each.picture)
        self._is_there = {name: is_there for name, is_there in self._is_there.items() if name in names}
        wanted = {name: self._tries.get(name, 0) for name in names if name not in self._is_there}
        if wanted and not self._tries:
            self.head_start.restart()
        self._tries = wanted

    def forget(self) -> None:
        """The control room may have been restored without them."""
        self._is_there = {}

    def as_it_has_them(self, alerts: list[ReportedAlert]) -> list[ReportedAlert]:
        return [
            replace(each, picture=None) if each.picture and not self._is_there.get(each.picture) else each
            for each in alerts
        ]

    def tick(self) -> None:
        if self._tries and not self._sending and self._pause.wait() <= 0:
            name = self._sending = next(iter(self._tries))
            self._line.call("HEAD", self._url + name, bytes, partial(self._after_asking, name))

    def _after_asking(self, name: str, answer: Answer) -> None:
        path = picture_path(self._host.data, name)
        if answer.status != HTTPStatus.NOT_FOUND:
            self._finish(name, answer)
        elif path is None or path.stat().st_size > LARGEST_PICTURE:
            self._finish(name, Answer(HTTPStatus.GONE))
        else:
            self._line.call("PUT", self._url + name, path.read_bytes, partial(self._finish, name))

    def _finish(self, name: str, answer: Answer) -> None:
        self._sending = None
        tries = self._tries.pop(name, 0) + 1
        may_yet_go = answer.status in (None, HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
        if may_yet_go and tries < _MOST_TRIES:
            self._tries[name] = tries
            self._pause.restart()
            return
        self._is_there[name] = answer.status == HTTPStatus.OK
        if not self._tries:
            self.head_start.restart(0)
