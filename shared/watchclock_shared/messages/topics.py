"""The catalogue of MQTT topics."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.vocabulary import Service

from .alerts import Change

Thing = Literal["checkpoints", "routes", "devices", "sites", "alerts"]


@dataclass(frozen=True)
class Topics:
    site: str

    @property
    def root(self) -> str:
        return f"watchclock/{self.site}"

    def alert(self, change: Change) -> str:
        return f"{self.root}/alerts/{change}"

    def state(self, thing: Thing | Literal["+"], name: str) -> str:
        return f"{self.root}/state/{thing}/{name}"

    def status(self, service: Service | Literal["+"]) -> str:
        return f"{self.root}/status/{service}"

    def internal(self, to: Service, rest: str) -> str:
        return f"{self.root}/internal/{to}/{rest}"
