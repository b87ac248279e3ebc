"""Keeps open screens live."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import gevent
from gevent.event import Event
from jinja2 import Environment
from markupsafe import Markup

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import AskCritical, Critical
from watchclock_shared.features.devices.messages import AskDevices, DeviceView
from watchclock_shared.messages.question import LONGEST_PAGE
from watchclock_shared.runtime.resources import connections_for_a_port
from watchclock_shared.site.model import Site
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import speaking
from watchclock_shared.time.durations import DAY, FOREVER
from watchclock_shared.vocabulary import Role
from watchclock_web.core.photographs import PictureFiles
from watchclock_web.core.service import Web, ask_service

from .banners import Banner, banners

_REDRAW_SECONDS = 2  # some things change with no commit, such as turning "due soon"
_SHORTEST_REST_SECONDS = 0.05

Parts = dict[str, Markup]
"""The HTML of each part of one region, by its key, in order."""
Regions = dict[str, Parts]
"""Each region, by the name in its `data-region`."""


class Content(ABC):
    """What a live page shows besides its frame. Each is a frozen dataclass, so equal ones are drawn once."""

    @abstractmethod
    def in_url(self) -> str:
        """The query by which its page asks the stream for it."""

    @abstractmethod
    def ask(self, web: Web, pictures: PictureFiles) -> Any:
        """All that it shows, or None if there is no longer any such thing."""

    @abstractmethod
    def draw(
        self, jinja: Environment, answer: Any, site: Site, devices: list[DeviceView], role: Role
    ) -> Regions:
        """Its regions, from what `ask` gave."""

    def own_alert(self) -> str | None:
        """The alert that it is about, to which it needs no bar."""
        return None

    def is_always_kept(self) -> bool:
        """Whether its last answer is kept while nobody looks, to be shown if the timer then stops."""
        return False


class LivePage(NamedTuple):
    """Lets the stream carry one sort of `Content`. A feature lists this among its `parts`."""

    parameter: str
    content_asked_for: Callable[[], Content]


@dataclass(frozen=True)
class Screen:
    """Screens that are equal are drawn once. With no `content` the page is a snapshot in a live frame."""

    role: Role  # it decides which buttons are offered
    content: Content | None = None
    language: str = ENGLISH

    @property
    def question(self) -> tuple[Content, str] | None:
        """Screens that have the same share one answer from the timer."""
        return (self.content, self.language) if self.content else None


@dataclass(frozen=True)
class _Answer:
    shows: object
    judged_at: int


@dataclass(eq=False)
class Seat:
    """The right to keep one stream open. Its stream ends when it is no longer `held`."""

    holder: str
    held: bool = True


class Live:
    """The timer's latest answers, drawn as HTML, and the streams that carry them to open screens.

    However many screens are open, one greenlet asks the timer, and each part is drawn once for each
    role and language. Every page shows the banners and the critical alerts. The wall and an alert's page each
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
        # In running time, so that a change of the computer's clock cannot make them look fresh.
        self._frame_judged_at = -FOREVER
        self._answers: dict[tuple[Content, str], _Answer] = {}
        self._drawn: dict[Screen, Regions] = {}
        self._open_streams: list[Screen] = []
        self._needs_refresh = Event()
        self._refreshed = Event()  # set, and replaced by a new one, after each refresh
        self._refresher: gevent.Greenlet | None = None
        self._event_loop = gevent.get_hub().loop
        web.on_change = self._wake_refresher

    def refresh(self, screens: Iterable[Screen]) -> None:
        """Asks the timer for what those screens show. With no answer the last ones stay, and look stale."""
        wanted = {screen.question for screen in screens if screen.question}
        answers: dict[tuple[Content, str], _Answer] = {}
        with suppress(Refusal):
            judged_at = self._web.host.clock.running() - self._web.judgement_age
            self._devices = ask_service(self._web, AskDevices(limit=LONGEST_PAGE), seconds=3).items
            self._critical = ask_service(self._web, AskCritical(), seconds=3)
            self._frame_judged_at = judged_at
            for content, language in wanted:
                with speaking(language):
                    if shows := content.ask(self._web, self._pictures):
                        answers[content, language] = _Answer(shows, judged_at)
        # Anyone can open any number of pages in turn, so only what is still being looked at is kept.
        in_use = {*wanted, *(screen.question for screen in self._open_streams)}
        self._answers = {
            key: each
            for key, each in (self._answers | answers).items()
            if key in in_use or key[0].is_always_kept()
        }
        self._drawn = {}

    def regions(self, screen: Screen) -> Regions:
        if screen not in self._drawn:
            with speaking(screen.language):
                self._drawn[screen] = self._draw(screen)
        return self._drawn[screen]

    def clock(self, screen: Screen) -> dict[str, int]:
        """The time, and the age of the judgement behind what the screen shows."""
        clock = self._web.host.clock
        judged_at = self._frame_judged_at
        if screen.question:
            answer = self._answers.get(screen.question)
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
            if screen.question and screen.question not in self._answers:
                self.refresh([screen])  # or a page that has just loaded would be told that it is stale
            while seat.held:
                # Taken before sending, so that a refresh which ends while we send is not missed.
                next_refresh = self._refreshed
                regions = self.regions(screen)
                yield _server_sent_event(
                    **self.clock(screen),
                    regions=_changes_since(sent, regions),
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

    def _draw(self, screen: Screen) -> Regions:
        content = screen.content
        own_alert = content.own_alert() if content else None
        shown = banners(self._web, self._devices, self._critical.banners)
        regions = _draw_frame(self._jinja, shown, self._critical, own_alert)
        if content and (answer := self._answers.get((content, screen.language))):
            regions |= content.draw(
                self._jinja, answer.shows, self._web.host.site, self._devices, screen.role
            )
        return regions

    def _wake_refresher(self) -> None:
        """Has the screens redrawn.

        It is called on the bus's thread, where a gevent event must not be touched.
        """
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


def _draw_frame(
    jinja: Environment, banners: list[Banner], critical: Critical, own_alert: str | None
) -> Regions:
    """What every page has. An alert's own page needs no bar to lead to it."""
    macros = macros_of(jinja, "live_frame.html")
    alarms = [alert for alert in critical.newest if alert.id != own_alert or critical.count > 1]
    return {
        "alarms": {alert.id: macros.alarm(alert, critical.count) for alert in alarms},
        "banners": {banner.key: macros.banner(banner) for banner in banners},
    }


def macros_of(jinja: Environment, template: str) -> Any:
    return jinja.get_template(template).module


def _changes_since(sent: Regions, regions: Regions) -> dict[str, list[tuple[str, Markup | None]]]:
    """Each region that differs, as all of its keys in order. A part that the screen already has is None."""
    changes = {}
    for name, parts in regions.items():
        before = sent.get(name, {})
        # Compared as lists, because a new order is a change too.
        if name not in sent or list(parts.items()) != list(before.items()):
            changes[name] = [(key, None if before.get(key) == html else html) for key, html in parts.items()]
    return changes


class Seats:
    """When all are taken, a newcomer gets one from whoever holds the most. A lone screen keeps its own."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._by_holder: dict[str, list[Seat]] = {}

    def require_room(self, holder: str) -> None:
        held = len(self._by_holder.get(holder, []))
        # With a lead of only one, the two would take the same seat from each other for ever.
        if not self._free and len(self._most_held()) < held + 2:
            raise Refusal("Too many screens are open; close some, and this one will come back by itself", 503)

    def take(self, holder: str) -> Seat:
        self.require_room(holder)
        if not self._free:
            self.release(self._most_held()[0])
        seat = Seat(holder)
        self._by_holder.setdefault(holder, []).append(seat)
        self._free -= 1
        return seat

    def release(self, seat: Seat) -> None:
        if not seat.held:
            return
        seat.held = False
        self._free += 1
        self._by_holder[seat.holder].remove(seat)
        if not self._by_holder[seat.holder]:
            del self._by_holder[seat.holder]

    def _most_held(self) -> list[Seat]:
        return max(self._by_holder.values(), key=len)
