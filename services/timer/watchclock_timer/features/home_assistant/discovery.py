"""The sensors that Home Assistant is offered for each checkpoint and route, and their discovery messages."""

import json
from dataclasses import dataclass

from watchclock_shared.bus.base import Packet
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.messages.topics import Thing
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Site

_LAST_VERDICT = "(value_json.last_round.verdict if value_json.last_round else none)"

_ROUTE_PREFIX = "route_"
"""No id has an underscore, so a route's sensors never take the place of a checkpoint's with the same id."""


@dataclass(frozen=True, kw_only=True)
class Sensor:
    """One sensor. Its templates are Home Assistant's, over the retained state of a checkpoint or route."""

    component: str
    key: str  # ends its unique id, so it must never change
    name_suffix: str
    device_class: str | None
    value: str
    unavailable_if: str | None = None
    needs_threshold: bool = False


CHECKPOINT_SENSORS = [
    Sensor(
        component="binary_sensor",
        key="problem",
        name_suffix="",
        device_class="problem",
        value="'ON' if value_json.alert else 'OFF'",
        unavailable_if="value_json.blind",
        # One that is only on routes has no alert of its own, so it would read "OK" through a missed round.
        needs_threshold=True,
    ),
    Sensor(
        component="sensor",
        key="timestamp",
        name_suffix=" last seen",
        device_class="timestamp",
        value="value_json.last_seen_at",
        unavailable_if="value_json.blind",
    ),
]

ROUTE_SENSORS = [
    Sensor(
        component="binary_sensor",
        key="problem",
        name_suffix=" not done",
        device_class="problem",
        value="'ON' if value_json.alert else 'OFF'",
        # A round that we were blind to opens no alert, and that must not read as "OK".
        unavailable_if=(
            f"value_json.state == 'cannot_tell' or (not value_json.alert and {_LAST_VERDICT} == 'unverified')"
        ),
    ),
    Sensor(
        component="sensor", key="state", name_suffix=" state", device_class=None, value="value_json.state"
    ),
    Sensor(component="sensor", key="last", name_suffix=" last round", device_class=None, value=_LAST_VERDICT),
    Sensor(
        component="sensor",
        key="next",
        name_suffix=" next round",
        device_class="timestamp",
        value="value_json.next_opens_at",
    ),
]


class HomeAssistant:
    """Keeps the retained discovery messages in step with the site file's checkpoints and routes."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._announced: dict[str, tuple[str, bool] | None] = {}
        """By topic, the name that each sensor was announced under and whether it needs ingest, if we know."""
        # Sensors that were announced before a restart may have to be taken back.
        host.bus.subscribe(self._topic("+", "+"), self._found_retained, echo=False)

    def announce_again(self) -> None:
        self._announced = dict.fromkeys(self._announced)

    def announce(self, sort: Thing, name: str, site: Site) -> None:
        if sort not in ("checkpoints", "routes") or not (site.settings.home_assistant or self._announced):
            return
        entry = site.route.get(name) if sort == "routes" else site.checkpoint.get(name)
        for sensor in ROUTE_SENSORS if sort == "routes" else CHECKPOINT_SENSORS:
            object_id = f"{_ROUTE_PREFIX}{name}_{sensor.key}" if sort == "routes" else name
            topic = self._topic(sensor.component, object_id)
            if entry and site.settings.home_assistant and _suits(sensor, entry):
                terms = (entry.label, _needs_ingest(entry))
                is_news = self._announced.get(topic) != terms
                if is_news and self._publish(topic, self._config(sensor, sort, entry, site)):
                    self._announced[topic] = terms
            elif topic in self._announced and self._publish(topic, b""):
                del self._announced[topic]

    def _publish(self, topic: str, config: bytes) -> bool:
        return self._host.bus.publish(topic, config, retain=True)

    def _topic(self, component: str, object_id: str) -> str:
        return f"homeassistant/{component}/watchclock-{self._host.topics.site}/{object_id}/config"

    def _config(self, sensor: Sensor, sort: Thing, entry: Checkpoint | Route, site: Site) -> bytes:
        topics = self._host.topics
        state = topics.state(sort, entry.id)
        prefix = _ROUTE_PREFIX if sort == "routes" else ""
        availability = [{"topic": topics.status("timer")}]
        if _needs_ingest(entry):
            availability.append({"topic": topics.status("ingest")})
        if sensor.unavailable_if:
            template = _template(f"'offline' if {sensor.unavailable_if} else 'online'")
            availability.append({"topic": state, "value_template": template})
        config = {
            "name": entry.label + sensor.name_suffix,
            "unique_id": f"watchclock_{site.id}_{prefix}{entry.id}_{sensor.key}",
            "state_topic": state,
            "value_template": _template(sensor.value),
            # Behind a bridge, nothing else would say that this computer has died. State comes each minute.
            "expire_after": 180,
            "availability_mode": "all",
            "availability": availability,
            "device": {
                "identifiers": [f"watchclock_{site.id}"],
                "name": site.settings.label,
                "model": "Watchclock",
            },
        }
        if sensor.device_class:
            config["device_class"] = sensor.device_class
        return json.dumps(config).encode()

    def _found_retained(self, packet: Packet) -> None:
        *_, object_id, _config = packet.topic.split("/")
        sort: Thing = "routes" if object_id.startswith(_ROUTE_PREFIX) else "checkpoints"
        name, _, _key = object_id.removeprefix(_ROUTE_PREFIX).partition("_")

        def reconsider() -> None:
            self._announced[packet.topic] = None
            self.announce(sort, name, self._host.site)

        if packet.retained and name.isprintable():
            self._host.post(reconsider)


def _suits(sensor: Sensor, entry: Checkpoint | Route) -> bool:
    return not sensor.needs_threshold or (isinstance(entry, Checkpoint) and entry.threshold is not None)


def _needs_ingest(entry: Checkpoint | Route) -> bool:
    """A welfare check falls due even while ingest is down, and must not read "unavailable" then."""
    return not (isinstance(entry, Checkpoint) and entry.kind.is_a_check_call)


def _template(expression: str) -> str:
    return "{{ " + expression + " }}"
