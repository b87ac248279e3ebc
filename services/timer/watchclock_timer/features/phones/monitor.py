"""Guards' phones: their scans, and the times when none could be stored."""

from collections.abc import Iterable
from functools import partial

from watchclock_shared.features.phones.records import FromPhone, Scan, UnreadPhoto, WebState
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.messages.records import Event
from watchclock_shared.messages.wire import encode
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_shared.vocabulary import PHONE, Cause
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.commands import Acted
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.actions import StoredAction
from watchclock_timer.engine.ledger.events import fingerprint_of
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.checkpoints.monitor.lapses import add_visit, judge_again_since
from watchclock_timer.features.checkpoints.rules.matching import Visited
from watchclock_timer.features.checkpoints.rules.sight import PHONES, only_checkpoint
from watchclock_timer.features.checkpoints.store.states import visit_index
from watchclock_timer.features.location.places import how_far

from .rules import web_down


class Phones(Monitor):
    """Turns scans into visits.

    A phone that is idle or flat blinds nothing; only a stopped web service does.
    """

    name = "phones"
    hears = (Scan, UnreadPhoto, WebState)

    def subjects(self) -> Iterable[str]:
        return [self.context.site.id]

    def hear(self, arrival: Arrival) -> None:
        record = arrival.record
        if isinstance(record, WebState) and not arrival.stale:
            note_cut_off(self.context, "web_down", record.down_for)
            self.wake(self.context.site.id)
        elif isinstance(record, Scan) and arrival.events:
            self._hear_scan(record, arrival)
        elif isinstance(record, UnreadPhoto) and arrival.events:
            self._hear_unread_photo(record, arrival)

    def judge(self, subject: str) -> None:
        context = self.context
        since = cut_off_since(self.ledger, "web_down")
        self.carry_out("web_down", subject, web_down(since, context.site.uses_phones, context.now))

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        record = arrival.record
        if isinstance(record, WebState) and record.down_for is not None:
            return [Unwatched(owner=PHONES, start=arrival.at - record.down_for, cause="fault")]
        if not isinstance(record, Scan):
            return []
        at = arrival.happened_at
        return [
            Unwatched(owner=only_checkpoint(each.checkpoint), start=at, end=at + SECOND, cause="fault")
            for each in self._visited(record, arrival)
        ]

    def _visited(self, scan: Scan, arrival: Arrival) -> list[Visited]:
        """The checkpoints that a scan visits, even one that lost its tag while the scan waited."""
        index_at = partial(visit_index, self.context)
        return index_at(arrival.at).of_scan(scan) or index_at(arrival.happened_at).of_scan(scan)

    def _hear_scan(self, scan: Scan, arrival: Arrival) -> None:
        (stored,) = arrival.events
        for visited in self._visited(scan, arrival):
            position = None if visited.via else scan.position
            visit = Visit(
                at=arrival.happened_at,
                device_time=None,
                received_at=arrival.received_at,
                via=visited.via,
                how=scan.how,
                by=scan.by.name,
                by_id=scan.by.id,
                sent_by=scan.sent_by.name if scan.sent_by else None,
                photo=scan.photo,
                proof=scan.proof,
                time_uncertain=scan.time_uncertain,
                position=position,
                far_metres=how_far(self.ledger, visited.checkpoint, position),
            )
            add_visit(self.context, visited.checkpoint, stored.number, visit)
        self.context.announce(
            Acted(scan.by.name, scan.by.id, arrival.happened_at, arrival.received_at, scan.checkpoint)
        )

    def _hear_unread_photo(self, sent: UnreadPhoto, arrival: Arrival) -> None:
        action = StoredAction(
            by_person=True,
            at=arrival.happened_at,
            author=sent.by.name,
            author_id=sent.by.id,
            kind="sent_unread_photo",
            about=sent.shows if isinstance(sent.shows, str) else "",
            particulars=None if isinstance(sent.shows, str) else encode(sent.shows).decode(),
            text=sent.photo,
            alert=None,
        )
        self.ledger.actions.add(action)
        self.context.announce(Acted(sent.by.name, sent.by.id, arrival.happened_at, arrival.received_at))


def cut_off_since(ledger: Ledger, cause: Cause) -> int | None:
    """Since when that has kept phones from us, if it still does."""
    lasting = ledger.stretches.during((FOREVER - 1, FOREVER), [PHONES])
    return next((stretch.start for stretch in lasting if stretch.cause == cause), None)


def note_cut_off(context: Context, cause: Cause, down_for: int | None) -> None:
    """Starts the time in which that keeps phones from us, or with no `down_for` ends it."""
    was_down = cut_off_since(context.ledger, cause) is not None
    if was_down == (down_for is not None):
        return
    since = context.now - (down_for or 0)
    if was_down:
        context.ledger.stretches.end(PHONES, cause, since)
    else:
        context.ledger.stretches.add(Unwatched(owner=PHONES, start=since, cause=cause))
    for checkpoint in sorted(visit_index(context).depending_on_phones):
        judge_again_since(context, checkpoint, since)


def store_from_phone(ledger: Ledger, record: FromPhone, at: int) -> Arrival:
    """Stores what a phone sent as a raw event, once however often it comes.

    The record's own id is not kept, since a program may have put anything in it, such as the tag.
    """
    # A photograph that is sent again may be read the second time, so the type is part of what is the same.
    fingerprint = fingerprint_of((PHONE, record.type, record.id))
    event = Event(record.checkpoint if isinstance(record, Scan) else record.by.name, record.type)
    twin = ledger.events.latest_with(fingerprint)
    if twin and isinstance(record, Scan) and twin.event.source != record.checkpoint:
        # The id has been used for another label, so this is another scan.
        fingerprint = fingerprint_of((PHONE, record.type, record.id, record.checkpoint))
        twin = ledger.events.latest_with(fingerprint)
    if twin:
        return Arrival(record, at, repeats=(event,))
    return Arrival(record, at, events=(ledger.events.store_new(PHONE, event, at, fingerprint),))
