"""Who was signed on."""

from watchclock_shared.time.shift import Shift

from .base import Store


class ShiftStore(Store):
    def shift_times(self, shift: Shift) -> None:
        pass

    def prune(self, horizon: int) -> None:
        pass
