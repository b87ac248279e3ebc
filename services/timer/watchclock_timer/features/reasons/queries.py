"""Adds guards' reasons to lapses and rounds as they are read."""

from collections import defaultdict
from dataclasses import replace
from typing import TypeVar

from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import GuardReason, Lapse
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import ReadAhead, Snapshot

from .rules import StoredReason, reasons_during
from .store import ReasonStore

AnyRound = TypeVar("AnyRound", Round, GridRound)


def lapse_with_reasons(snapshot: Snapshot, lapse: Lapse) -> Lapse:
    reasons = _reasons(snapshot, lapse.checkpoint, (lapse.start, lapse.end or snapshot.now + 1))
    return replace(lapse, reasons=reasons) if reasons else lapse


def round_with_reasons(snapshot: Snapshot, round: AnyRound) -> AnyRound:
    reasons = _reasons(snapshot, round.id, (round.opens_at, round.due_at))
    return replace(round, reasons=reasons) if reasons else round


def _reasons(snapshot: Snapshot, about: str, span: Span) -> list[GuardReason]:
    return reasons_during(snapshot.once(_by_subject).holding(span).get(about, []), span)


def _by_subject(snapshot: Snapshot) -> ReadAhead[dict[str, list[StoredReason]]]:
    def read(span: Span) -> dict[str, list[StoredReason]]:
        found = defaultdict(list)
        for stored in snapshot.ledger[ReasonStore].during(span):
            found[stored.subject.about].append(stored)
        return found

    return ReadAhead(read)
