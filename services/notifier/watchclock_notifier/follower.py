"""Follows the timer's feed by number, and hands it the receipts."""

import logging
from itertools import islice

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import RecordReceipts
from watchclock_shared.messages.alerts import EVENT_TYPE, AlertEvent, AskFeed, AskStanding, Standing
from watchclock_shared.messages.question import LONGEST_PAGE, Done, Page
from watchclock_shared.messages.status import Beat
from watchclock_shared.runtime.host import Host

from .asker import Asker
from .deliveries import Deliveries
from .store import Cursor, Store

log = logging.getLogger("notifier")


class Follower:
    """The notifier's side of its exchange with the timer.

    The feed is the numbered list of every change to an alert. The timer's beat gives the latest number,
    and the follower asks for pages until its cursor is there. With no cursor, it starts from the standing
    alerts. Receipts go the other way, again and again until the timer says that it has recorded them.
    """

    def __init__(self, host: Host, store: Store, deliveries: Deliveries) -> None:
        self._store = store
        self._deliveries = deliveries
        self._feed: Asker[Page[AlertEvent]] = Asker(host)
        self._standing: Asker[Standing] = Asker(host)
        self._receipts: Asker[Done] = Asker(host)
        self._receipt_ids_sent: list[str] = []
        self._head: int | None = None  # the feed's latest number; None until the timer is first heard
        self._timer_run: str | None = None  # changes each time that the timer starts
        self._cursor_accepted = False  # whether this run of the timer has answered from our cursor
        self._has_lost_its_place = False

    @property
    def caught_up(self) -> bool:
        cursor = self._store.cursor
        return self._cursor_accepted and cursor is not None and cursor.sequence >= (self._head or 0)

    def hear(self, beat: Beat) -> None:
        timer_run, _, _ = beat.revision.partition("-")
        if timer_run != self._timer_run:
            # A timer that has restarted may be on a restored ledger, whose feed can be as long as the
            # one that we read and yet hold other entries. Only asking from our cursor will show that.
            self._cursor_accepted = False
        self._timer_run = timer_run
        self._head = beat.head

    def tick(self) -> None:
        self._take_answers()
        if self._head is None:
            return
        self._ask_for_alerts()
        self._send_receipts()
        if cursor := self._store.cursor:
            self._deliveries.forget_finished(read_until=cursor.sequence)

    def _ask_for_alerts(self) -> None:
        cursor = self._store.cursor
        if cursor is None or self._has_lost_its_place:
            if not self._standing.busy:
                self._standing.ask(AskStanding(after=cursor.sequence if cursor else None))
        elif not self.caught_up and not self._feed.busy:
            self._feed.ask(AskFeed(cursor.sequence, LONGEST_PAGE, cursor.event_id))

    def _send_receipts(self) -> None:
        waiting = self._store.receipts.all
        if not waiting or self._receipts.busy:
            return
        receipts = sorted(islice(waiting.values(), LONGEST_PAGE), key=lambda receipt: receipt.at)
        self._receipt_ids_sent = [receipt.id for receipt in receipts]
        self._receipts.ask(RecordReceipts(receipts))

    def _take_answers(self) -> None:
        if standing := self._standing.take_answer():
            self._deliveries.start_over(standing.alerts)
            self._store.put_cursor(Cursor(standing.head, standing.event_id))
            self._head = standing.head
            self._has_lost_its_place = False
        try:
            if page := self._feed.take_answer():
                self._read(page)
        except Refusal:
            log.warning("The ledger is not the one that we were following; starting from its standing alerts")
            self._has_lost_its_place = True
            self._cursor_accepted = False
        if done := self._receipts.take_answer():
            self._deliveries.receipts_recorded(self._receipt_ids_sent, done.head)

    def _read(self, page: Page[AlertEvent]) -> None:
        for event in page.items:
            self._deliveries.learn(event.data, is_new=event.type == EVENT_TYPE + "open")
            self._store.put_cursor(Cursor(int(event.sequence), event.id))
        self._cursor_accepted = True
        if page.next:
            # There is more, even if no beat has said so yet.
            self._head = max(self._head or 0, int(page.next) + 1)
        elif not page.items:
            # Nothing follows our cursor. A beat that claimed more came from before a restore, and to
            # go on believing it would mean asking again without pause.
            self._head = 0
