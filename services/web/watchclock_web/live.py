"""Keeps open screens live."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import gevent
from gevent.event import Event
from jinja2 import Environment

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import AskCritical, Critical
from watchclock_shared.features.devices.messages import AskDevices, DeviceView
from watchclock_shared.features.shifts.messages import AskStaff, Staff
from watchclock_shared.features.wall.messages import AskBoard, Board
from watchclock_shared.messages.question import LONGEST_PAGE
from watchclock_shared.runtime.descriptors import connections_for_a_port
from watchclock_shared.time.durations import DAY, FOREVER

from .access.seats import Seat, Seats
from .alert_now import AlertNow, ask_alert_now
from .asking import ask_service
from .banners import banners
from .picture_files import PictureFiles
from .regions import Regions, changes_since, draw_alert, draw_frame, draw_routes, draw_wall
from .screens import AlertPage, Content, Screen, Wall
from .service import Web

_REDRAW_SECONDS = 2  # some things change with no commit, such as turning "due soon"
_SHORTEST_REST_SECONDS = 0.05


@dataclass(frozen=True)
class _Answer:
    shows: Board | AlertNow
    judged_at: int


class Live:
    """The timer's latest answers, drawn as HTML, and the streams that carry them to open screens.

    However many screens are open, one greenlet asks the timer, and each part is drawn once for each
    role. Every page shows the banners and the critical alerts. The wall and an alert's page each
    need an answer of their own as well.
    """

    def __init__(self, web: Web, jinja: Environment, pictures: PictureFiles) -> None:
        self._web = web
        self._jinja = jinja
        self._pictures = pictures
        # A stream keeps its connection for good, so a third of them are left for pages and the API.
        self.seats = Seats(connections_for_a_port() * 2 // 3)
        self._devices: list[DeviceView] = []
        self._critical = Critical([], 0)
        self._staff = Staff(in_use=False, recent=[])
        # In running time, so that a change of the computer's clock cannot make them look fresh.
        self._frame_judged_at = -FOREVER
        self._answers: dict[Content, _Answer] = {}
        self._drawn: dict[Screen, Regions] = {}
        self._open_streams: list[Screen] = []
        self._needs_refresh = Event()
        self._refreshed = Event()  # set, and replaced by a new one, after each refresh
        self._refresher: gevent.Greenlet | None = None
        self._event_loop = gevent.get_hub().loop
        web.on_change = self._wake_refresher

    def refresh(self, screens: Iterable[Screen]) -> None:
        """If the timer does not answer, its last answers stay, and their age shows that they are stale."""
        wanted = {screen.content for screen in screens if screen.content}
        answers: dict[Content, _Answer] = {}
        with suppress(Refusal):
            judged_at = self._web.host.clock.running() - self._web.judgement_age
            self._devices = ask_service(self._web, AskDevices(limit=LONGEST_PAGE), seconds=3).items
            self._critical = ask_service(self._web, AskCritical(), seconds=3)
            self._frame_judged_at = judged_at
            if any(isinstance(content, Wall) for content in wanted):
                self._staff = ask_service(self._web, AskStaff(), seconds=3)
            for content in wanted:
                if shows := self._ask_about(content):
                    answers[content] = _Answer(shows, judged_at)
        # Anyone can open any number of pages in turn, so only what is still being looked at is kept.
        in_use = {Wall(), *wanted, *(screen.content for screen in self._open_streams)}
        self._answers = {key: each for key, each in (self._answers | answers).items() if key in in_use}
        self._drawn = {}

    def regions(self, screen: Screen) -> Regions:
        if screen not in self._drawn:
            self._drawn[screen] = self._draw(screen)
        return self._drawn[screen]

    def clock(self, screen: Screen) -> dict[str, int]:
        """The time, and the age of the judgement behind what the screen shows."""
        clock = self._web.host.clock
        judged_at = self._frame_judged_at
        if screen.content:
            answer = self._answers.get(screen.content)
            judged_at = answer.judged_at if answer else -FOREVER
        return {"now": clock.now(), "age": min(clock.running() - judged_at, DAY)}

    def stream(self, seat: Seat, screen: Screen, still_allowed: Callable[[], bool]) -> Iterator[str]:
        """Server-sent events for one screen: after each refresh, and at least each second."""
        sent: Regions = {}
        allowed_at = time.monotonic()
        self._open_streams.append(screen)
        self._needs_refresh.set()
        if not self._refresher:
            self._refresher = gevent.spawn(self._refresh_while_watched)
        try:
            self._refreshed.wait(1)
            if screen.content and screen.content not in self._answers:
                self.refresh([screen])  # or a page that has just loaded would be told that it is stale
            while seat.held:
                # Taken before sending, so that a refresh which ends while we send is not missed.
                next_refresh = self._refreshed
                regions = self.regions(screen)
                yield _server_sent_event(
                    **self.clock(screen),
                    regions=changes_since(sent, regions),
                    edition=self._jinja.globals["edition"],
                )
                sent = regions
                next_refresh.wait(1)
                if time.monotonic() - allowed_at >= 1:
                    allowed_at = time.monotonic()
                    if not still_allowed():
                        yield _server_sent_event(reload=True)
                        return
        finally:
            self._open_streams.remove(screen)

    def _ask_about(self, content: Content) -> Board | AlertNow | None:
        if isinstance(content, Wall):
            return ask_service(self._web, AskBoard(content.area, content.find, content.route))
        try:
            return ask_alert_now(self._web, self._pictures, content.alert)
        except Refusal as refusal:
            if refusal.status == 404:
                return None  # the page of an alert that has been pruned goes stale, and no other does
            raise

    def _draw(self, screen: Screen) -> Regions:
        site = self._web.host.site
        own_alert = screen.content.alert if isinstance(screen.content, AlertPage) else None
        regions = draw_frame(self._jinja, banners(self._web, self._devices), self._critical, own_alert)
        match self._answers.get(screen.content) if screen.content else None:
            case _Answer(Board() as board) if isinstance(screen.content, Wall):
                regions |= draw_wall(self._jinja, board, self._devices, self._staff, site, screen.role)
                regions |= draw_routes(self._jinja, board, self._staff, screen.content, screen.role)
            case _Answer(AlertNow() as alert):
                regions |= draw_alert(self._jinja, alert, site, screen.role)
        return regions

    def _wake_refresher(self) -> None:
        """It is called on the bus's thread, where a gevent event must not be touched."""
        if self._refresher:
            self._event_loop.run_callback_threadsafe(self._needs_refresh.set)

    def _refresh_while_watched(self) -> None:
        try:
            while self._open_streams:
                self._needs_refresh.wait(_REDRAW_SECONDS)
                self._needs_refresh.clear()
                started = time.monotonic()
                self.refresh(self._open_streams)
                self._refreshed.set()
                self._refreshed = Event()
                gevent.sleep(0.001)  # lets the streams draw and send, so that their time is counted too
                # A large or busy site is redrawn less often, so that screens never crowd out judging.
                rest_seconds = max(4 * (time.monotonic() - started), _SHORTEST_REST_SECONDS)
                gevent.sleep(min(rest_seconds, _REDRAW_SECONDS))
        finally:
            self._refresher = None


def _server_sent_event(**message: object) -> str:
    return f"data: {json.dumps(message)}\n\n"
