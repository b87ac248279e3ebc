"""How much one site may send."""

from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.time.durations import SECOND


@dataclass(slots=True, kw_only=True)
class Allowance:
    """It starts at the `most`, and grows back by so much `a_second`."""

    most: float
    a_second: float
    _spent: float = 0
    _at: int = 0

    def left(self, now: int) -> float:
        return self.most - max(self._spent - (now - self._at) * self.a_second / SECOND, 0)

    def spend(self, amount: float, now: int, what: str) -> None:
        left = self.left(now)
        if amount > left:
            raise Refusal(f"This site sends {what} too fast; slow down", 429)
        self._spent, self._at = self.most - left + amount, now
