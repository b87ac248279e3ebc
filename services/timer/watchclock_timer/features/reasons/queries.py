"""Adds guards' reasons to lapses and rounds as they are read, and says what each reason explains."""

from collections import defaultdict
from dataclasses import replace
from typing import TypeVar

from watchclock_shared.features.reasons.messages import ReasonFor
from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round, route_of
from watchclock_shared.messages.evidence import GuardReason, Lapse
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import ReadAhead, Snapshot
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.rounds.queries import reader_of
from watchclock_timer.features.rounds.store import Plans

from .rules import StoredReason, reasons_during
from .store import ReasonStore

AnyRound = TypeVar("AnyRound", Round, GridRound)


def lapse_with_reasons(snapshot: Snapshot, lapse: Lapse) -> Lapse:
    reasons = _reasons(snapshot, lapse.checkpoint, (lapse.start, lapse.end or snapshot.now + 1))
    return replace(lapse, reasons=reasons) if reasons else lapse


def round_with_reasons(snapshot: Snapshot, round: AnyRound) -> AnyRound:
    reasons = _reasons(snapshot, round.id, (round.opens_at, round.due_at))
    return replace(round, reasons=reasons) if reasons else round


def with_subject(snapshot: Snapshot, stored: StoredReason) -> ReasonFor | None:
    """A reason with what it explains, or None if late evidence has left nothing for it to explain."""
    ledger = snapshot.ledger
    about = stored.subject.about
    if about in ledger[Schedules].all:
        lapses = ledger[LapseStore].overlapping_at([about], stored.subject.span)
        if not lapses:
            return None
        name = ledger[Schedules][about].latest.name
        due_at = lapses[0].lapse.due_at
        return ReasonFor(name=name, round=None, checkpoint=about, at=due_at, reason=stored.reason)
    route = route_of(about)
    counted = reader_of(snapshot, route).find(about) if route in ledger[Plans].all else None
    if counted is None:
        return None
    name, opens_at = counted.expected.terms.name, counted.expected.slot.opens
    return ReasonFor(name=name, round=about, checkpoint=None, at=opens_at, reason=stored.reason)


def _reasons(snapshot: Snapshot, about: str, span: Span) -> list[GuardReason]:
    return reasons_during(snapshot.once(_by_subject).holding(span).get(about, []), span)


def _by_subject(snapshot: Snapshot) -> ReadAhead[dict[str, list[StoredReason]]]:
    def read(span: Span) -> dict[str, list[StoredReason]]:
        found = defaultdict(list)
        for stored in snapshot.ledger[ReasonStore].during(span):
            found[stored.subject.about].append(stored)
        return found

    return ReadAhead(read)
