"""What the timer gives the web service to make the metrics from."""

from dataclasses import dataclass

from ..traits import Rule
from ..vocabulary import Severity, State, Status
from .question import Question
from .rounds import RoundVerdict, RouteState
from .views import DeviceView


@dataclass
class SiteMetrics:
    """The mappings are by id. Only a checkpoint with a threshold has a state: no other can be overdue."""

    last_seen: dict[str, int | None]
    checkpoint_states: dict[str, State]
    route_states: dict[str, RouteState]
    settled_rounds: dict[str, dict[RoundVerdict, int]]
    devices: list[DeviceView]
    alerts: list[tuple[Rule, Severity, Status, int]]
    disk_free_bytes: int
    disk_bytes: int


@dataclass
class AskSiteMetrics(Question[SiteMetrics]):
    pass
