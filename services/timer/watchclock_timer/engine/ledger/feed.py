"""The numbered feed of changes to alerts."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Column, Integer, Table, Text, func, select

from watchclock_shared.messages.alerts import EVENT_TYPE, Alert, AlertEvent, Change
from watchclock_shared.messages.wire import decode
from watchclock_shared.time.correction import ClockCorrection

from .store import Horizons, Store, metadata

FEED = Table(
    "feed",
    metadata,
    Column("sequence", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("change", Text, nullable=False),
    Column("at", Integer, nullable=False),
    Column("alert", Text, nullable=False),
)
_feed = FEED.c
_ALERT_ID = func.json_extract(_feed.alert, "$.id")


class FeedStore(Store):
    table = FEED

    def add(self, *, sequence: int, entry_id: str, change: Change, at: int, alert_json: str) -> None:
        self._put(sequence=sequence, id=entry_id, change=change, at=at, alert=alert_json)

    def after(self, sequence: int, limit: int, site_id: str) -> list[AlertEvent]:
        query = select(self.table).where(_feed.sequence > sequence).order_by(_feed.sequence).limit(limit)
        entries = []
        for row in self._execute(query):
            alert = decode(Alert, row.alert)
            entry = AlertEvent(
                id=row.id,
                source=f"/watchclock/{site_id}",
                type=EVENT_TYPE + row.change,
                subject=alert.id,
                time=row.at,
                sequence=f"{row.sequence:020d}",
                data=alert,
            )
            entries.append(entry)
        return entries

    def alerts_after(self, sequence: int, limit: int) -> list[tuple[int, int, str]]:
        """Each entry's number and time, and its alert's id."""
        query = select(_feed.sequence, _feed.at, _ALERT_ID).where(_feed.sequence > sequence)
        return list(map(tuple, self._execute(query.order_by(_feed.sequence).limit(limit))))

    def opened_after(self, sequence: int) -> list[str]:
        """The ids of the latest thousand alerts that opened after that number."""
        query = select(_ALERT_ID).where(_feed.sequence > sequence, _feed.change == "open")
        return list(self._execute(query.order_by(_feed.sequence.desc()).limit(1000)).scalars())

    def first_from(self, at: int) -> int | None:
        """The number of the first entry that is of that time or later."""
        return self._execute(select(func.min(_feed.sequence)).where(_feed.at >= at)).scalar()

    def id_of(self, sequence: int) -> str | None:
        return self._execute(select(_feed.id).where(_feed.sequence == sequence)).scalar()

    def redate(self, correction: ClockCorrection) -> None:
        self._redate_column(_feed.at, correction)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        """Deletes old entries, but none that the broker has not had."""
        ledger = self._ledger
        for last in self._prune_oldest((_feed.at < horizons.feed) & (_feed.sequence < ledger.head.published)):
            ledger.head = replace(ledger.head, feed_pruned_to=last)
            yield last
