"""What the web service tells the timer of the tunnel, through the inbox."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.messages.records import Record


@dataclass(slots=True)
class TunnelState(Record):
    """The site's address works, or has not for `down_for`. That is said again each minute.

    For the last `alone_for` of that time, reports did get through to the control room.
    """

    down_for: int | None
    alone_for: int = 0
    trouble: str = ""
    stored_at: int | None = None  # when the web service said it, by the computer's clock
    at: int = 0
    type: Literal["tunnel_state"] = "tunnel_state"

    @property
    def waited(self) -> int:
        """How long it lay in the inbox."""
        return max(self.at - (self.stored_at or self.at), 0)
