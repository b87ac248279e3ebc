"""Decides what of a site's report is stored, and what the site is told in reply."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field

from watchclock_ingest.feature import Context, Worker
from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import (
    EVERY,
    MOST_ALERTS,
    OperatorCommand,
    SiteReply,
    SiteReport,
    TunnelOffer,
)
from watchclock_shared.features.control_room.messages import AskReplies, Replies
from watchclock_shared.features.control_room.records import Sign, SiteReported, SitesHeard
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.features.tunnel.notes import GatewayNote, offer_for
from watchclock_shared.messages.status import FRESH
from watchclock_shared.messages.wire import encode
from watchclock_shared.runtime.allowance import Allowance
from watchclock_shared.runtime.every import Every
from watchclock_shared.time.durations import FOREVER, SECOND

_SIGNS_WAIT = 5 * SECOND
_MARGIN = _SIGNS_WAIT + 2 * SECOND


def too_fast(what: str) -> str:
    return f"This site sends {what} too fast; slow down"


@dataclass(slots=True)
class Line:
    """What is known of one site. Times are running time."""

    requests: Allowance = field(default_factory=lambda: Allowance(most=30, a_second=3))
    alerts: Allowance = field(default_factory=lambda: Allowance(most=20 * MOST_ALERTS, a_second=0.5))
    picture_bytes: Allowance = field(default_factory=lambda: Allowance(most=30_000_000, a_second=10_000))
    operator_checks: Allowance = field(default_factory=lambda: Allowance(most=50, a_second=5))
    paid_for: set[int] = field(default_factory=set)  # digests of its latest alerts
    cursor: str | None = None
    asked_after: int | None = None  # until its cursor is known: the records that the timer must have first
    is_storing: bool = False
    heard_at: int | None = None  # this and the next until they are stored
    judging_at: int | None = None
    stored_judging_at: int = -FOREVER


class Desk(Worker):
    """News is stored only if it follows the site's cursor, so none is taken twice or out of order.

    The cursors come from the ledger at each start. After a restore they are older, so sites send more.
    `take` and `reply` are for any thread.
    """

    def __init__(self, ingest: Context) -> None:
        self._ingest = ingest
        self._host = ingest.host
        self._lock = threading.RLock()
        self._site: object = None
        self._lines: dict[str, Line] = {}
        self._commands: dict[str, list[OperatorCommand]] = {}
        self._gateway: GatewayNote | None = None
        self._question: Future[Replies] | None = None
        self._answered_at = -FOREVER
        self._patience = Every(self._host.clock, 3 * SECOND)
        self._signs_time = Every(self._host.clock, _SIGNS_WAIT)
        self._follow_the_site_file()

    def line(self, site: WatchedSite) -> Line:
        with self._lock:
            if site.id not in self._lines:
                self._lines[site.id] = Line(asked_after=self._ingest.spool.newest_number)
            return self._lines[site.id]

    def take(self, site: WatchedSite, report: SiteReport) -> Future[None] | None:
        """Notes the sign of life, and stores any news. If it does, the reply must wait for the future."""
        line = self.line(site)
        now = self._host.clock.running()
        with self._lock:
            self._note_sign(site, line, report, now)
            news = report.news
            if not (news and self._is_ready(line) and news.after == line.cursor and not line.is_storing):
                return None
            # Two computers with one token each send all that they have, again and again.
            new = {hash(encode(each)) for each in news.alerts} - line.paid_for
            line.alerts.spend(len(new), now, too_fast("alerts"))
            line.paid_for = new | (line.paid_for if len(line.paid_for) < 4 * MOST_ALERTS else set())
            line.is_storing = True
            committed = self._ingest.spool.append(SiteReported(site.id, encode(news).decode()))

        def move_on(_: object) -> None:
            with self._lock:
                line.cursor = line.cursor if committed.exception() else news.cursor
                line.is_storing = False

        committed.add_done_callback(move_on)
        return committed

    def reply(self, site: WatchedSite) -> SiteReply:
        line = self.line(site)
        if not (self._is_ready(line) and self._ingest.spool.storing):
            raise Refusal("The control room cannot take reports now; send it again later", 503)
        return SiteReply(
            name=self._host.site.settings.label,
            site_name=site.label,
            cursor=line.cursor,
            most_alerts=min(int(line.alerts.left(self._host.clock.running())), MOST_ALERTS),
            commands=self._commands.get(site.id, []),
            tunnel=self.tunnel_for(site),
        )

    def tunnel_for(self, site: WatchedSite) -> TunnelOffer | None:
        return offer_for(site.id, self._host.site, self._gateway) if self._gateway else None

    def tick(self) -> None:
        self._follow_the_site_file()
        question = self._question
        if question and question.done():
            self._question = None
            if not question.exception():
                self._take_answer(question.result())

    def each_second(self) -> None:
        if not self._lines:
            return
        self._gateway = GatewayNote.read(self._host.data) if self._host.site.tunnels else None
        if self._signs_time.due():
            with self._lock:
                self._store_signs(self._lines)
        if self._question is None or self._patience.wait() <= 0:
            self._ask()

    def _is_ready(self, line: Line) -> bool:
        """Without its timer a control room tells nobody, and a site must find that out."""
        return line.asked_after is None and self._host.clock.running() - self._answered_at < FRESH

    def _note_sign(self, site: WatchedSite, line: Line, report: SiteReport, now: int) -> None:
        """Signs wait to be stored together, unless the timer might call that site silent meanwhile."""
        line.heard_at = now
        behind = FOREVER if report.judged_seconds_ago is None else report.judged_seconds_ago * SECOND
        if behind < FRESH:
            line.judging_at = max(now - (behind if behind >= EVERY else 0), line.judging_at or -FOREVER)
            if now - line.stored_judging_at > site.silent_after - _MARGIN:
                self._store_signs({site.id: line})

    def _store_signs(self, lines: dict[str, Line]) -> None:
        now = self._host.clock.running()
        signs = {}
        for name, line in lines.items():
            if line.heard_at is not None:
                signs[name] = Sign(
                    now - line.heard_at, None if line.judging_at is None else now - line.judging_at
                )
                line.stored_judging_at = (
                    line.stored_judging_at if line.judging_at is None else line.judging_at
                )
                line.heard_at = line.judging_at = None
        if signs:
            self._ingest.spool.append(SitesHeard(signs))

    def _follow_the_site_file(self) -> None:
        site = self._host.site
        if site is not self._site:
            self._site = site
            with self._lock:
                self._lines = {each.id: self.line(each) for each in site.watched_sites}

    def _ask(self) -> None:
        confirmed = self._ingest.spool.confirmed.number
        with self._lock:
            waiting = self._lines.items()
            unknown = [
                name
                for name, line in waiting
                if line.asked_after is not None and line.asked_after <= confirmed
            ]
        if self._question:
            self._question.cancel()
        self._patience.restart()
        self._question = self._host.rpc.ask("timer", AskReplies(unknown))
        self._question.add_done_callback(lambda _: self._host.post(lambda: None))  # a tick follows each job

    def _take_answer(self, replies: Replies) -> None:
        with self._lock:
            self._commands = replies.commands
            self._answered_at = self._host.clock.running()
            for name, cursor in replies.cursors.items():
                line = self._lines.get(name)
                if line and line.asked_after is not None:
                    line.cursor, line.asked_after = cursor, None
