"""The reports that have been sent."""

from watchclock_shared.time.shift import Shift

from .base import Store


class SentReportStore(Store):
    def shift_times(self, shift: Shift) -> None:
        pass

    def prune(self, horizon: int) -> None:
        pass
