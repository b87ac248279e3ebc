"""What the timer gives the web service to make the metrics from."""

from dataclasses import dataclass

from watchclock_shared.features import Rule
from watchclock_shared.features.control_room.messages import SiteMark
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.rounds.messages import RoundVerdict, RouteState
from watchclock_shared.messages.question import Question
from watchclock_shared.vocabulary import Severity, State, Status


@dataclass
class SiteMetrics:
    """What the metrics are made from, by id. Only a checkpoint with a threshold has a state."""

    last_seen: dict[str, int | None]
    checkpoint_states: dict[str, State]
    route_states: dict[str, RouteState]
    settled_rounds: dict[str, dict[RoundVerdict, int]]
    devices: list[DeviceView]
    sites: list[SiteMark]
    alerts: list[tuple[Rule, Severity, Status, int]]
    disk_free_bytes: int
    disk_bytes: int


@dataclass
class AskSiteMetrics(Question[SiteMetrics]):
    pass
