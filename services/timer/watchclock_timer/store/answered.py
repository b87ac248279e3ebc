"""How each command was answered."""

from dataclasses import dataclass

from sqlalchemy import bindparam, select

from watchclock_shared.errors import Refusal
from watchclock_shared.time.correction import ClockCorrection

from . import tables
from .base import Store

_answered = tables.answered.c
_BY_ID = select(_answered.refusal, _answered.status).where(_answered.id == bindparam("id"))


@dataclass(frozen=True, slots=True)
class Answer:
    refusal: Refusal | None = None


class AnswerStore(Store):
    table = tables.answered

    def add(self, command_id: str, answer: Answer, now: int) -> None:
        if refusal := answer.refusal:
            self._put(id=command_id, at=now, refusal=str(refusal), status=refusal.status)
        else:
            self._put(id=command_id, at=now, refusal=None, status=None)

    def get(self, command_id: str) -> Answer | None:
        row = self._execute(_BY_ID, {"id": command_id}).first()
        if row is None:
            return None
        return Answer(Refusal(row.refusal, row.status) if row.refusal else None)

    def shift_times(self, correction: ClockCorrection) -> None:
        self._shift_column(_answered.at, correction)

    def prune_some(self, horizon: int) -> bool:
        """Whether it found any to delete."""
        return self._prune_oldest(_answered.at < horizon) is not None
