"""A press of the panic button, on its way to the timer."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.features.phones.records import FromPhone
from watchclock_shared.messages.evidence import Position


@dataclass(slots=True, kw_only=True)
class Panic(FromPhone):
    """A press does not wait for its position. One that follows it `is_only_position`, and opens no alert."""

    position: Position | None = None
    is_only_position: bool = False
    type: Literal["panic"] = "panic"
