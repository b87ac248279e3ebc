"""Guards' reasons for missed rounds and lapses."""

from watchclock_shared.time.shift import Shift

from .base import Store


class ReasonStore(Store):
    def shift_times(self, shift: Shift) -> None:
        pass

    def prune(self, horizon: int) -> None:
        pass
