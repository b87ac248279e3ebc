"""A press of the panic button, on its way to the timer."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.features.phones.records import FromPhone


@dataclass(slots=True, kw_only=True)
class Panic(FromPhone):
    type: Literal["panic"] = "panic"
