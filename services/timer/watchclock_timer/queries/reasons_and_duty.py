"""Adds guards' reasons, and who was on duty, to lapses and rounds as they are read."""

from collections import defaultdict
from dataclasses import replace
from typing import TypeVar

from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import GuardReason, Lapse
from watchclock_shared.time.durations import DAY
from watchclock_shared.time.spans import Span
from watchclock_timer.rules.on_duty import DutyList
from watchclock_timer.rules.reasons import StoredReason, reasons_during
from watchclock_timer.store.ledger import Ledger

AnyRound = TypeVar("AnyRound", Round, GridRound)


class ReasonsAndDuty:
    """It reads a long stretch at once and holds it, so that a list costs no query for each of its rows."""

    def __init__(self, ledger: Ledger, now: int) -> None:
        self._ledger = ledger
        self._now = now
        self._held: Span | None = None
        self._reasons: dict[str, list[StoredReason]] = {}
        self._duty = DutyList([])

    def added_to_lapse(self, lapse: Lapse) -> Lapse:
        """It names those on duty when it fell due, and so not the relief who came and ended it."""
        reasons = self._reasons_during(lapse.checkpoint, (lapse.start, lapse.end or self._now + 1))
        on_duty = self._duty.names_during((lapse.due_at, lapse.due_at + 1))
        return replace(lapse, reasons=reasons, on_duty=on_duty) if reasons or on_duty else lapse

    def added_to_round(self, round: AnyRound) -> AnyRound:
        span = (round.opens_at, round.due_at)
        reasons = self._reasons_during(round.id, span)
        on_duty = self._duty.names_during(span)
        return replace(round, reasons=reasons, on_duty=on_duty) if reasons or on_duty else round

    def read_ahead(self, span: Span) -> None:
        start, end = span
        held_start, held_end = self._held or span
        if self._held and held_start <= start and end <= held_end:
            return
        # What is held at least doubles each time, so even a list that spans years needs few reads.
        margin = max(DAY, held_end - held_start) if self._held else DAY
        self._held = (min(start, held_start) - margin, max(end, held_end) + margin)
        self._duty = DutyList(self._ledger.shifts.during(self._held))
        self._reasons = defaultdict(list)
        for stored in self._ledger.reasons.during(self._held):
            self._reasons[stored.subject.about].append(stored)

    def _reasons_during(self, about: str, span: Span) -> list[GuardReason]:
        self.read_ahead(span)
        return reasons_during(self._reasons.get(about, []), span)
