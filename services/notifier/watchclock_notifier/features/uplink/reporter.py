"""Reports to one control room: at once on a change, and every few seconds otherwise.

It stores nothing. The control room's cursor says how far it has been told, whichever end was restarted.
"""

from dataclasses import replace
from functools import partial
from hashlib import sha256

from watchclock_notifier.asker import Asker
from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import EVERY, News, SiteReply, SiteReport
from watchclock_shared.features.uplink.calling import Answer
from watchclock_shared.features.uplink.messages import AlertsToReport, AskAlertsToReport, Place
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.messages.status import TargetStatus
from watchclock_shared.messages.wire import encode
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.files import lasting_secret
from watchclock_shared.time.durations import SECOND

from . import rules
from .health import Health
from .line import Line
from .obeying import Obeying
from .pictures import Pictures
from .rules import Told
from .watching import Watching

_BETWEEN_NEWS = SECOND
_BETWEEN_ALARMS = 200
_STUCK_AFTER = 3
_QUIET_CHANGES_WITHIN = 10 * SECOND


class Reporter:
    def __init__(self, host: Host, room: ControlRoom, watching: Watching) -> None:
        self.room = room
        self._host = host
        self._watching = watching
        self._run = host.rpc.new_id()
        self._computer = sha256(lasting_secret(host.data / "folder.key").encode()).hexdigest()[:8]
        self._line = Line(host, f"reports to {room.id}")
        self._pictures = Pictures(host, room)
        self._obeying = Obeying(host)
        self._health = Health(host)
        self._reply: SiteReply | None = None  # the last, unless a call has failed since
        self._told: Told | None = None
        self._own_place: Place | None = None
        self._asker: Asker[AlertsToReport] = Asker(host)
        self._asked_for: object = None
        self._found: AlertsToReport | None = None
        self._look_again = Every(host.clock, _QUIET_CHANGES_WITHIN)
        self._news_failures = 0  # in a row
        self._is_calling = False
        self._called_at = host.clock.running() - EVERY
        self._pause = EVERY

    def tick(self, room: ControlRoom) -> None:
        self.room = room
        self._health.tick(room)
        self._look_at_the_alerts()
        if self._reply:
            self._pictures.tick()
        if self._is_calling:
            return
        news, told = self._news() or (None, None)
        self._pause = EVERY
        if news:
            is_urgent = any(each.severity == "critical" for each in news.alerts)
            self._pause = _BETWEEN_ALARMS if is_urgent else _BETWEEN_NEWS
        if self._until_the_next_call() <= 0:
            self._is_calling = True
            self._called_at = self._host.clock.running()
            self._obeying.note_sent(news.obeyed if news else [])
            # If only signs of life get through, the control room must not take them for health.
            is_stuck = self._news_failures >= _STUCK_AFTER
            report = SiteReport(
                judged_seconds_ago=None if is_stuck else self._watching.judged_seconds_ago(), news=news
            )
            self._line.call("POST", room.url, partial(encode, report), partial(self._hear, told))

    def wait(self) -> int:
        return SECOND if self._is_calling else max(self._until_the_next_call(), 1)

    def status(self) -> TargetStatus:
        return self._health.status(self.room)

    def _until_the_next_call(self) -> int:
        since_the_last = self._host.clock.running() - self._called_at
        return min(
            max(self._pause - since_the_last, self._pictures.head_start.wait()), EVERY - since_the_last
        )

    def _places(self) -> list[Place]:
        """Our own counts too, since another computer with our token may have moved the cursor."""
        its = rules.place_in(self._told.cursor, self._computer) if self._told else None
        return [each for each in dict.fromkeys([its, self._own_place]) if each]

    def _look_at_the_alerts(self) -> None:
        if found := self._asker.take_answer():
            self._found = found
            self._pictures.want(found.alerts)
            self._look_again.restart()
        wanted = (self._watching.head, self._told and self._told.cursor, self.room)
        is_stale = wanted != self._asked_for or self._look_again.wait() <= 0
        if self._reply and is_stale and not self._asker.busy:
            self._asked_for = wanted
            self._look_again.restart(EVERY)
            self._asker.ask(AskAlertsToReport(self.room.id, self._places()))

    def _news(self) -> tuple[News, Told] | None:
        found, told = self._found, self._told
        if not (self._reply and found and told):
            return None
        found = replace(found, alerts=self._pictures.as_it_has_them(found.alerts))
        blank = News(after=told.cursor, cursor="", run=self._run, sent_at=self._host.clock.now())
        state = self._watching.state(self.room)
        news, then = rules.news_for(told, found, state, self._obeying.obeyed, blank, self._reply.most_alerts)
        place = Place(found.sequence, found.at, found.seals[-1].number if found.seals else 0)
        earliest = min(self._places(), key=lambda each: each.at, default=place)
        if not then.has_all or self._pictures.is_busy:
            place = replace(earliest, seal=place.seal)
        is_paging = not found.is_all and place.sequence != earliest.sequence
        if not (rules.says_something(news, told) or is_paging or self._news_failures):
            return None
        cursor = rules.cursor_for(place, self._computer, self._host.rpc.new_id())
        return replace(news, cursor=cursor), replace(then, cursor=cursor)

    def _hear(self, sent: Told | None, answer: Answer) -> None:
        self._is_calling = False
        try:
            reply = self._reply = answer.as_reply()
        except Refusal as refusal:
            self._reply = None
            self._news_failures += sent is not None
            self._health.fail(self.room, str(refusal))
            return
        if sent or not self._news_failures:
            self._news_failures = 0
            self._health.succeed(self.room, reply.name)
        if sent and reply.cursor == sent.cursor:
            self._told = sent
            self._own_place = rules.place_in(sent.cursor, self._computer)
        elif self._told is None or reply.cursor != self._told.cursor:
            self._told = Told(cursor=reply.cursor)
            self._pictures.forget()
            # What was found, or is being, may not reach back as far as this cursor.
            self._found = self._asked_for = None
            self._asker = Asker(self._host)
        self._obeying.take(reply, self.room)
