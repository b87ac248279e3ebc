"""Every visit to every checkpoint."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    Index,
    Integer,
    Row,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
    text,
    update,
)

from watchclock_shared.features.checkpoints.words import SENT_LATE_AFTER
from watchclock_shared.messages.evidence import Position, Visit
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.spans import Span, clip, merge
from watchclock_shared.vocabulary import How, VisitProof
from watchclock_timer.engine.clock.moving import moved_visit
from watchclock_timer.engine.ledger.store import Horizons, Store, metadata
from watchclock_timer.features.checkpoints.rules.presence import LONGEST_STAY
from watchclock_timer.features.checkpoints.rules.visits import Maker, Seen
from watchclock_timer.features.people.rules import Signature

from .states import CheckpointStates, Schedules

VISITS = Table(
    "visits",
    metadata,
    Column("checkpoint", Text, primary_key=True),
    Column("at", Integer, primary_key=True),
    Column("event", Integer, primary_key=True),
    Column("device_time", Integer),
    Column("received_at", Integer, nullable=False),
    Column("via", Text),
    Column("until", Integer),  # for a visit that can have a length; it is in the future while one is held
    Column("how", Text),  # null for a device's
    Column("by", Text),
    Column("by_id", Text),
    Column("sent_by", Text),
    Column("photo", Text),
    Column("proof", Text),  # only for a scan; see `proof_of`
    Column("time_uncertain", Boolean),
    Column("position", Text),  # JSON
    Column("far_metres", Integer),  # from the checkpoint's place of that time, only if that was far
    sqlite_with_rowid=False,
)
Index("visits_by_time", VISITS.c.at, sqlite_where=VISITS.c.via.is_(None))
Index("visits_by_person", VISITS.c.by_id, VISITS.c.at, sqlite_where=VISITS.c.by_id.is_not(None))
# These two conditions are text, since SQLite uses a partial index only for a query that spells them alike.
NAMED = '"by" IS NOT NULL AND via IS NULL'
SENT_LATE = f"(received_at - at > {SENT_LATE_AFTER} OR time_uncertain IS 1)"
Index("visits_by_name", VISITS.c.by, VISITS.c.by_id, VISITS.c.at, sqlite_where=text(NAMED))
Index("visits_sent_late", VISITS.c.at, sqlite_where=text(SENT_LATE))
Index("visits_that_last", VISITS.c.checkpoint, VISITS.c.until, sqlite_where=VISITS.c.until.is_not(None))
_visits = VISITS.c
_CHECKPOINTS_AT_ONCE = 100
_OF = _visits.checkpoint == bindparam("checkpoint")
_VISITS = select(VISITS).where(_OF)
_LASTING = _VISITS.where(_visits.until.is_not(None)).order_by(_visits.until.desc())
_OF_EVENT = _LASTING.where(_visits.event == bindparam("event")).limit(1)
_STAYS = _LASTING.where(_visits.until > bindparam("start"), _visits.until <= bindparam("end"))
_BEFORE = _VISITS.where(_visits.at < bindparam("at")).order_by(_visits.at.desc(), _visits.event.desc())
_AT = _VISITS.where(_visits.at == bindparam("at")).order_by(_visits.event)
_AFTER = _VISITS.where(_visits.at > bindparam("at")).order_by(_visits.at, _visits.event)
_NEAREST = [query.limit(1) for query in (_BEFORE, _AT, _AFTER)]
_DURING = select(_visits.at, _visits.via).where(
    _OF, _visits.at >= bindparam("start"), _visits.at < bindparam("end")
)
_COUNT = _DURING.with_only_columns(func.count()).where(_visits.via.is_(None))
_SEEN = (
    select(_visits.checkpoint, _visits.at, _visits.received_at, _visits.via)
    .add_columns(_visits.by, _visits.by_id, _visits.how, _visits.sent_by)
    .add_columns(_visits.photo, _visits.proof, _visits.time_uncertain, _visits.far_metres)
    .where(_visits.checkpoint.in_(bindparam("checkpoints", expanding=True)))
    .where(_visits.at.between(bindparam("first"), bindparam("last")))
    .order_by(_visits.checkpoint, _visits.at)
)
# DISTINCT would read millions of rows. This hops along the index from each name and id to the next.
_INDEXED = f"FROM visits INDEXED BY visits_by_name WHERE {NAMED}"
_VISITORS = text(f"""
    WITH RECURSIVE
    names(name) AS (
        SELECT min("by") {_INDEXED}
        UNION ALL
        SELECT (SELECT min("by") {_INDEXED} AND "by" > name) FROM names WHERE name IS NOT NULL
    ),
    ids(name, id) AS (
        SELECT name, '' FROM names WHERE name IS NOT NULL
        UNION ALL
        SELECT name, (SELECT min(by_id) {_INDEXED} AND "by" = name AND by_id > id)
        FROM ids WHERE id IS NOT NULL
    )
    SELECT name, nullif(id, ''), (SELECT max(at) {_INDEXED} AND "by" = name AND by_id IS nullif(id, ''))
    FROM ids WHERE id IS NOT NULL
""")
_BY_MAKER = (
    _COUNT.with_only_columns(_visits.by, _visits.by_id, _visits.how, _visits.proof)
    .add_columns(func.max(_visits.photo).label("photo"), func.count().label("visits"))
    .where(_visits.by.is_not(None))
    .group_by(_visits.by, _visits.by_id, _visits.how, _visits.proof, _visits.photo.is_(None))
)
_SENT_LATE = select(VISITS).where(
    text(SENT_LATE), _visits.at >= bindparam("start"), _visits.at < bindparam("end")
)
_PUNCTUAL = select(_visits.at).where(_OF, text(f"NOT ({SENT_LATE})")).limit(1)
_PUNCTUAL_UP_TO = _PUNCTUAL.where(_visits.at <= bindparam("at")).order_by(_visits.at.desc())
_PUNCTUAL_AFTER = _PUNCTUAL.where(_visits.at > bindparam("at")).order_by(_visits.at)
_LAST_PLACE = (
    select(_visits.checkpoint, _visits.at)
    .where(_visits.by_id == bindparam("person"), _visits.via.is_(None))
    .where(_visits.how.is_distinct_from("phone"))  # "I'm OK" can be tapped anywhere
    .order_by(_visits.at.desc())
    .limit(1)
)


class LastPlace(NamedTuple):
    checkpoint: str
    at: int


class VisitTimes(NamedTuple):
    own: list[int]
    covered: list[int]  # those that took place at a covering checkpoint


class VisitStore(Store):
    table = VISITS

    def add(self, checkpoint: str, event: int, visit: Visit) -> None:
        self._put(
            checkpoint=checkpoint,
            at=visit.at,
            event=event,
            device_time=visit.device_time,
            received_at=visit.received_at,
            via=visit.via,
            until=visit.until,
            how=None if visit.how == "device" else visit.how,
            by=visit.by,
            by_id=visit.by_id,
            sent_by=visit.sent_by,
            photo=visit.photo,
            proof=None if visit.how == "device" else visit.proof,
            time_uncertain=visit.time_uncertain or None,
            position=encode(visit.position).decode() if visit.position else None,
            far_metres=visit.far_metres,
        )

    def move_to_arrival(self, checkpoint: str, event: int, claimed: int, arrival: int) -> int | None:
        """The time that the visit had, or None if it was already dated by its arrival."""
        this_visit = (
            _visits.checkpoint == checkpoint,
            _visits.at.between(claimed, arrival - 1),
            _visits.event == event,
        )
        dated: int | None = self._execute(select(_visits.at).where(*this_visit)).scalar()
        if dated is not None:
            moved_end = _visits.until + arrival - dated
            self._execute(update(self.table).where(*this_visit).values(at=arrival, until=moved_end))
        return dated

    def made_by_event(self, checkpoint: str, at: int, event: int) -> Visit:
        this_visit = (_visits.checkpoint == checkpoint, _visits.at == at, _visits.event == event)
        return _visit(self._execute(select(self.table).where(*this_visit)).one())

    def last_place(self, person: str) -> LastPlace | None:
        """Where the person with this id was last seen."""
        row = self._execute(_LAST_PLACE, {"person": person}).first()
        return LastPlace(*row) if row else None

    def nearest(self, checkpoint: str, at: int) -> dict[int, Visit]:
        """The visit before `at`, the one at it and the one after it, as far as there are any, by time."""
        rows = (self._execute(query, {"checkpoint": checkpoint, "at": at}).first() for query in _NEAREST)
        return {row.at: _visit(row) for row in rows if row}

    def lasting(self, checkpoint: str, event: int) -> Visit | None:
        """The visit that this event began, if it is one that can have a length."""
        row = self._execute(_OF_EVENT, {"checkpoint": checkpoint, "event": event}).first()
        return _visit(row) if row else None

    def present_until(self, checkpoint: str) -> int | None:
        row = self._execute(_LASTING.limit(1), {"checkpoint": checkpoint}).first()
        return _visit(row).until if row else None

    def stays(self, checkpoint: str, span: Span) -> list[Visit]:
        """The visits with a length that begin by the span's end and end after its start, latest end first."""
        start, end = span
        rows = self._execute(_STAYS, {"checkpoint": checkpoint, "start": start, "end": end + LONGEST_STAY})
        return [_visit(row) for row in rows if row.at <= end]

    def present_during(self, checkpoint: str, span: Span) -> list[Span]:
        return merge(clip([(each.at, each.until or each.at) for each in self.stays(checkpoint, span)], *span))

    def times_during(self, checkpoint: str, span: Span) -> VisitTimes:
        start, end = span
        rows = self._execute(_DURING, {"checkpoint": checkpoint, "start": start, "end": end}).all()
        return VisitTimes(
            own=[at for at, via in rows if via is None],
            covered=[at for at, via in rows if via is not None],
        )

    def count_during(self, checkpoint: str, span: Span) -> int:
        """How many visits of its own a checkpoint had."""
        start, end = span
        return self._execute(_COUNT, {"checkpoint": checkpoint, "start": start, "end": end}).scalar() or 0

    def seen_at(self, checkpoints: Collection[str], first: int, last: int) -> dict[str, list[Seen]]:
        """Each one's own visits between those times, ends included, in order."""
        found: dict[str, list[Seen]] = {name: [] for name in checkpoints}
        rows = self._execute(_SEEN, {"checkpoints": list(checkpoints), "first": first, "last": last})
        for name, at, received_at, via, by, by_id, how, sent_by, photo, proof, is_uncertain, far in rows:
            if via is None:
                maker = None
                if by:
                    proof = proof_of(how, proof, photo)
                    maker = Maker(by, by_id, how or "device", sent_by, proof, bool(is_uncertain), far)
                found[name].append(Seen(at, received_at, maker))
        return found

    def visitors(self) -> list[tuple[Signature, int]]:
        """Each name and id under which a visit has been made, and when the latest was."""
        rows = self._execute(_VISITORS)
        return [(Signature(name, by_id), at) for name, by_id, at in rows if at is not None]

    def count_by_maker(
        self, checkpoint: str, span: Span
    ) -> list[tuple[Signature, How, VisitProof | None, int]]:
        """How many visits of its own each person made to a checkpoint, in each way."""
        start, end = span
        rows = self._execute(_BY_MAKER, {"checkpoint": checkpoint, "start": start, "end": end})
        return [
            (Signature(name, by_id), how or "device", proof_of(how, proof, photo), count)
            for name, by_id, how, proof, photo, count in rows
        ]

    def sent_late(self, span: Span) -> dict[str, list[Visit]]:
        """Those that came late or whose time is uncertain, covering ones too, by checkpoint, in order."""
        start, end = span
        found: dict[str, list[Visit]] = defaultdict(list)
        for row in self._execute(_SENT_LATE.order_by(_visits.at), {"start": start, "end": end}):
            found[row.checkpoint].append(_visit(row))
        return found

    def punctual_around(self, checkpoint: str, at: int) -> tuple[int | None, int | None]:
        """The nearest visit on either side that is not among those `sent_late`."""
        values = {"checkpoint": checkpoint, "at": at}
        return self._execute(_PUNCTUAL_UP_TO, values).scalar(), self._execute(
            _PUNCTUAL_AFTER, values
        ).scalar()

    def latest_in_each_step(
        self, checkpoints: Collection[str], since: int, step: int
    ) -> dict[str, list[int]]:
        """The last visit in each step of time, by checkpoint. Closer ones could not be drawn apart."""
        query = (
            select(_visits.checkpoint, func.max(_visits.at))
            .where(_visits.checkpoint.in_(checkpoints), _visits.at >= since)
            .group_by(_visits.checkpoint, _visits.at // step)
        )
        times: dict[str, list[int]] = {name: [] for name in checkpoints}
        for name, at in self._execute(query):
            times[name].append(at)
        return times

    def _latest(self, checkpoint: str, own_only: bool) -> int | None:
        query = select(_visits.at).where(_visits.checkpoint == checkpoint)
        if own_only:
            query = query.where(_visits.via.is_(None))
        return self._execute(query.order_by(_visits.at.desc()).limit(1)).scalar()

    def redate(self, correction: ClockCorrection) -> None:
        """Moves the visits, and has each checkpoint's lapses worked out again from the first that moved."""
        states = self._ledger[CheckpointStates]
        for name, state in list(states.all.items()):
            changed_from = self._redate_at(name, correction)
            moved = replace(
                state,
                last_seen=self._latest(name, own_only=False),
                seen_here=self._latest(name, own_only=True),
                present_until=self.present_until(name),
                recount_from=changed_from,
            )
            states.put(name, moved)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        """Deletes old visits but each checkpoint's last, which starts a gap that reaches past the horizon."""
        if not horizons.history:
            return
        horizon = horizons.history - LONGEST_STAY  # an earlier one may have lasted past it
        for count, checkpoint in enumerate(list(self._ledger[Schedules].all), 1):
            of_checkpoint = _visits.checkpoint == checkpoint
            last = select(_visits.at).where(of_checkpoint, _visits.at < horizon).order_by(_visits.at.desc())
            needless = _visits.at < last.limit(1).correlate(None).scalar_subquery()
            self._execute(delete(self.table).where(of_checkpoint, needless))
            if count % _CHECKPOINTS_AT_ONCE == 0:
                yield None

    def _redate_at(self, checkpoint: str, correction: ClockCorrection) -> int:
        """Moves one checkpoint's visits, and gives the earliest time that may have changed."""
        earliest = correction.unchanged_until
        these = (_visits.checkpoint == checkpoint, _visits.received_at > earliest)
        rows = self._execute(select(self.table).where(*these)).all()
        if rows:
            self._execute(delete(self.table).where(*these))
        for row in rows:
            visit = moved_visit(_visit(row), correction)
            self.add(checkpoint, row.event, visit)
            if visit.at != row.at:
                earliest = min(earliest, visit.at, row.at)
        return earliest


def proof_of(how: How | None, proof: VisitProof | None, photo: str | None) -> VisitProof | None:
    """A visit's proof, from its columns. An old scan with no photograph may have had one that was lost."""
    return "device" if how is None else "photo" if photo else proof


def position_in(row: Row[*tuple[Any, ...]]) -> Position | None:
    return decode(Position, row.position) if row.position else None


def _visit(row: Row[*tuple[Any, ...]]) -> Visit:
    return Visit(
        at=row.at,
        device_time=row.device_time,
        received_at=row.received_at,
        via=row.via,
        until=row.until,
        how=row.how or "device",
        by=row.by,
        by_id=row.by_id,
        sent_by=row.sent_by,
        photo=row.photo,
        proof=proof_of(row.how, row.proof, row.photo),
        time_uncertain=bool(row.time_uncertain),
        position=position_in(row),
        far_metres=row.far_metres,
    )
