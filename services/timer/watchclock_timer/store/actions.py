"""What people did, and the pushes that were made."""

from dataclasses import asdict, dataclass

from sqlalchemy import ColumnElement, select

from watchclock_shared.features import Deed
from watchclock_shared.messages.alerts import ReceiptOutcome
from watchclock_shared.time.correction import ClockCorrection

from . import tables
from .base import Store

_actions = tables.actions.c


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredAction:
    number: int | None = None  # the ledger gives it one
    by_person: bool
    at: int
    author: str  # a person's name at the time, or a target's id
    author_id: str | None
    kind: Deed | ReceiptOutcome
    duration: int | None = None
    about: str  # the alert's title or the checkpoint's name, at the time
    text: str | None  # a note, a reason, or why a push failed
    alert: str | None
    checkpoint: str | None = None
    lines_by_place: str | None = None  # of a change to the site file: its `Version`'s, as JSON


class ActionStore(Store):
    table = tables.actions

    def add(self, action: StoredAction) -> None:
        self._put(**asdict(action))

    def latest_by_people(self, limit: int) -> list[StoredAction]:
        """Newest first."""
        return self._newest_first(_actions.by_person, limit)

    def about_alert(self, alert_id: str, limit: int) -> list[StoredAction]:
        """The latest, oldest first."""
        return self._newest_first(_actions.alert == alert_id, limit)[::-1]

    def latest_time(self) -> int:
        """Of the last thing that a person did."""
        latest = self.latest_by_people(limit=1)
        return latest[0].at if latest else 0

    def times_of_muting(self, after: int) -> set[int]:
        """When people started or ended a mute or a break."""
        muting = _actions.kind.in_(["muted", "unmuted", "ended_break"])
        return set(self._execute(select(_actions.at).where(muting, _actions.at > after)).scalars())

    def shift_times(self, correction: ClockCorrection) -> None:
        self._shift_column(_actions.at, correction)

    def prune_some(self, horizon: int) -> bool:
        """Whether it found any to delete."""
        return self._prune_oldest(_actions.at < horizon) is not None

    def _newest_first(self, wanted: ColumnElement[bool], limit: int) -> list[StoredAction]:
        query = select(self.table).where(wanted).order_by(_actions.number.desc()).limit(limit)
        return [StoredAction(**row) for row in self._execute(query).mappings()]
