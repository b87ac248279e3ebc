"""The chain of seals, the amendments to them, and each sealed round's and lapse's verdict."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import Column, Index, Integer, LargeBinary, Table, Text, delete, func, select, update

from watchclock_shared.features.seals.messages import AskSeals, Seal, SealKind
from watchclock_shared.time.correction import ClockCorrection, Stamp
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.ledger.store import Horizons, StateStore, Store, metadata

from .rules.amendments import Amendment, Why
from .rules.records import RowChange, fingerprint_of, heading, record_of
from .rules.verdicts import Judged

SEALS = Table(
    "seals",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("covers_from", Integer, nullable=False),  # 0 for the first, since an entry may be about any time
    Column("sealed_at", Integer, nullable=False),
    Column("lost_from", Integer),
    Column("lost_to", Integer),
    Column("fingerprint", Text, nullable=False),
    Column("record", LargeBinary),  # compressed; null once it is past keeping
)
AMENDMENTS = Table(
    "amendments",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("at", Integer, nullable=False),
    Column("after_seal", Integer, nullable=False),
    Column("amends", Text, nullable=False),  # a table's name
    Column("before", Text),  # a row, as JSON
    Column("after", Text),
    Column("cause", Text, nullable=False),
    Column("author", Text),
    Index("amendments_by_time", "at"),
    sqlite_autoincrement=True,  # a mail notes the last that it told of, so no number may come again
)
# Elsewhere a verdict is worked out when it is read. These are what the client was told.
VERDICTS = Table(
    "verdicts",
    metadata,
    Column("at", Integer, primary_key=True),
    Column("about", Text, primary_key=True),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("verdict", Text, nullable=False),
    sqlite_with_rowid=False,
)
_seals = SEALS.c
_amendments = AMENDMENTS.c
_verdicts = VERDICTS.c
_LISTED = select(
    *(column for column in _seals if column.name != "record"), _seals.record.is_(None).label("pruned")
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Chain:
    """Where the chain has got to. It is kept apart from the seals, so that deleting the latest shows."""

    since: Stamp | None = None  # when the upgrade to seals was, or 0 if there was no history yet
    number: int = 0
    fingerprint: str = ""
    sealed_until: int = 0
    pruned_to: int = 0  # the number of the last seal whose record has been deleted
    redated_from: int | None = (
        None  # while changes that a correction of the clock made have yet to be amended
    )
    told: str = ""  # the digest of the differences that the last alert was about


class Chains(StateStore[Chain]):
    """The site's one chain."""

    kind = "chain"

    @property
    def latest(self) -> Chain:
        return self.get("") or Chain()

    def change(self, **fields: Any) -> None:
        self.put("", replace(self.latest, **fields))


class SealStore(Store):
    table = SEALS

    def add(self, kind: SealKind, period: Span, now: int, lines: list[str]) -> None:
        """Seals the period that follows the last, with those rows."""
        chain = self._ledger[Chains].latest
        start, end = period
        self._link(
            Seal(number=chain.number + 1, start=start, end=end, fingerprint="", sealed_at=now, kind=kind),
            lines,
        )
        self._ledger[Chains].change(sealed_until=end)

    def add_break(self, kind: SealKind, lost_from: int | None, lost_to: int, now: int) -> None:
        chain = self._ledger[Chains].latest
        at = chain.sealed_until or min(lost_from or now, now)
        seal = Seal(number=chain.number + 1, start=at, end=at, fingerprint="", sealed_at=now, kind=kind)
        self._link(replace(seal, lost_from=lost_from, lost_to=lost_to), [])

    def latest(self) -> Seal | None:
        return next(iter(self.listed(AskSeals(limit=1, newest_first=True))), None)

    def listed(self, ask: AskSeals, past: int | None = None) -> list[Seal]:
        """Up to one more than the limit. `past` is the number of the last one read."""
        start = ask.start or 0
        is_in_period = (_seals.end > start) | (_seals.start >= start), _seals.start < (ask.end or FOREVER)
        query = _LISTED.where(*is_in_period).limit(ask.limit + 1)
        if ask.newest_first:
            query = query.where(_seals.number < (past or FOREVER)).order_by(_seals.number.desc())
        else:
            query = query.where(_seals.number > (past or 0)).order_by(_seals.number)
        return [_seal(row) for row in self._execute(query)]

    def of_kind(self, kind: SealKind, after: int = 0) -> list[Seal]:
        """Those whose number is above `after`, oldest first."""
        query = _LISTED.where(_seals.number > after, _seals.kind == kind).order_by(_seals.number)
        return [_seal(row) for row in self._execute(query)]

    def whole_chain(self) -> list[tuple[Seal, int]]:
        """Every seal, oldest first, with the time that it covers from."""
        return [(_seal(row), row.covers_from) for row in self._execute(_LISTED.order_by(_seals.number))]

    def record(self, number: int) -> bytes | None:
        """A seal's record, or None if it has been pruned or is damaged."""
        stored = self._execute(select(_seals.record).where(_seals.number == number)).scalar()
        try:
            return zlib.decompress(stored)  # type: ignore[arg-type]
        except (zlib.error, TypeError):
            return None

    def redate(self, correction: ClockCorrection) -> None:
        """Moves nothing, since a seal never changes."""

    def prune(self, horizons: Horizons) -> Iterator[object]:
        """Deletes the record of each day that has begun to be pruned, and keeps its fingerprint."""
        is_old = (_seals.start < horizons.history, _seals.lost_to.is_(None))
        last = self._execute(select(func.max(_seals.number)).where(*is_old)).scalar() or 0
        if last > self._ledger[Chains].latest.pruned_to:
            self._execute(
                update(SEALS).where(_seals.number <= last, _seals.record.is_not(None)).values(record=None)
            )
            self._ledger[Chains].change(pruned_to=last)
        return iter(())

    def _link(self, seal: Seal, lines: list[str]) -> None:
        chain = self._ledger[Chains].latest
        record = record_of(heading(seal, chain.sealed_until), lines)
        fingerprint = fingerprint_of(record, chain.fingerprint)
        row = asdict(seal) | {"fingerprint": fingerprint, "covers_from": chain.sealed_until}
        self._put(**row, record=zlib.compress(record))
        self._ledger[Chains].change(number=seal.number, fingerprint=fingerprint)


def _seal(row: Any) -> Seal:
    return Seal(**{name: value for name, value in row._mapping.items() if name != "covers_from"})


class AmendmentStore(Store):
    table = AMENDMENTS

    def add(self, change: RowChange, why: Why, now: int) -> None:
        chain = self._ledger[Chains].latest
        self._put(
            number=None,
            at=max(now, chain.sealed_until),
            after_seal=chain.number,
            amends=change.table,
            before=change.before and json.dumps(change.before, sort_keys=True),
            after=change.after and json.dumps(change.after, sort_keys=True),
            cause=why.cause,
            author=why.author,
        )

    def after(self, number: int) -> Iterator[Amendment]:
        """Those with a higher number, in order."""
        query = select(AMENDMENTS).where(_amendments.number > number).order_by(_amendments.number)
        for row in self._execute(query):
            before, after = (side and json.loads(side) for side in (row.before, row.after))
            change = RowChange(row.amends, before, after)
            why = Why(row.cause, row.author)
            yield Amendment(number=row.number, at=row.at, after_seal=row.after_seal, change=change, why=why)

    def last_number(self) -> int:
        return self._execute(select(func.max(_amendments.number))).scalar() or 0

    def redate(self, correction: ClockCorrection) -> None:
        """Moves nothing, since an amendment never changes."""

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_amendments.at < horizons.history)


class VerdictStore(Store):
    table = VERDICTS

    def during(self, period: Span) -> set[Judged]:
        start, end = period
        return {
            Judged(*row)
            for row in self._execute(select(VERDICTS).where(_verdicts.at.between(start, end - 1)))
        }

    def replace_during(self, period: Span, verdicts: set[Judged]) -> None:
        """Has the period hold just those, and writes only what differs."""
        stored = self.during(period)
        for gone in stored - verdicts:
            self._execute(delete(VERDICTS).where(_verdicts.at == gone.at, _verdicts.about == gone.about))
        for new in sorted(verdicts - stored):
            self._put(**new._asdict())

    def redate(self, correction: ClockCorrection) -> None:
        """Moves nothing. Their monitor works them out again."""

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_verdicts.at < horizons.history)
