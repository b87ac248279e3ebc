"""Where a person was last seen, and who made a visit."""

from typing import NamedTuple

from sqlalchemy import bindparam, select

from watchclock_shared.messages.evidence import Visit

from . import tables
from .visits import VisitStore, _visit

_visits = tables.visits.c
_LAST_PLACE = (
    select(_visits.checkpoint, _visits.at)
    .where(_visits.by_id == bindparam("person"), _visits.via.is_(None))
    .where(_visits.how.is_distinct_from("phone"))  # "I'm OK" can be tapped anywhere
    .order_by(_visits.at.desc())
    .limit(1)
)


class Place(NamedTuple):
    checkpoint: str
    at: int


def last_place(visits: VisitStore, person: str) -> Place | None:
    """It reads through the visits' own store, which first writes those that are waiting."""
    row = visits._execute(_LAST_PLACE, {"person": person}).first()
    return Place(*row) if row else None


def visit_of_event(visits: VisitStore, checkpoint: str, at: int, event: int) -> Visit:
    this = (_visits.checkpoint == checkpoint, _visits.at == at, _visits.event == event)
    return _visit(visits._execute(select(tables.visits).where(*this)).one())
