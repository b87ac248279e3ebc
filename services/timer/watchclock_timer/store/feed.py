"""The numbered feed of changes to alerts."""

from sqlalchemy import select

from watchclock_shared.messages.alerts import EVENT_TYPE, Alert, AlertEvent, Change
from watchclock_shared.messages.wire import decode
from watchclock_shared.time.correction import ClockCorrection

from . import tables
from .base import Store

_feed = tables.feed.c


class FeedStore(Store):
    table = tables.feed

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

    def id_of(self, sequence: int) -> str | None:
        return self._execute(select(_feed.id).where(_feed.sequence == sequence)).scalar()

    def shift_times(self, correction: ClockCorrection) -> None:
        self._shift_column(_feed.at, correction)

    def prune_some(self, horizon: int, published: int) -> int | None:
        """The number of the last entry deleted, if any was. What the broker has not had is kept."""
        return self._prune_oldest((_feed.at < horizon) & (_feed.sequence < published))
