"""Home Assistant discovery: a problem sensor and a last-seen sensor for each checkpoint."""

import json
from dataclasses import dataclass

from watchclock_shared.bus.base import Packet
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Checkpoint, Site


@dataclass(frozen=True)
class _Sensor:
    component: str
    name_suffix: str
    device_class: str
    value_template: str


_SENSORS = [
    _Sensor("binary_sensor", "", "problem", "{{ 'ON' if value_json.alert else 'OFF' }}"),
    _Sensor("sensor", " last seen", "timestamp", "{{ value_json.last_seen_at }}"),
]
_WHILE_WE_CAN_SEE = "{{ 'offline' if value_json.blind else 'online' }}"


class HomeAssistant:
    """Keeps the retained discovery messages in step with the site file's checkpoints."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._announced: dict[str, str | None] = {}
        """The name that each checkpoint was announced under, or None if we do not know which."""
        # Sensors that were announced before a restart may have to be taken back.
        host.bus.subscribe(self._topic("+", "+"), self._found_retained, echo=False)

    def announce_again(self) -> None:
        self._announced = dict.fromkeys(self._announced)

    def announce(self, name: str, site: Site) -> None:
        point = site.checkpoint.get(name) if site.settings.home_assistant else None
        if point and self._announced.get(name) != point.label:
            sent = [self._publish(sensor, name, self._config(sensor, point, site)) for sensor in _SENSORS]
            if all(sent):
                self._announced[name] = point.label
        elif point is None and name in self._announced:
            sent = [self._publish(sensor, name, b"") for sensor in _SENSORS]
            if all(sent):
                del self._announced[name]

    def _publish(self, sensor: _Sensor, name: str, config: bytes) -> bool:
        return self._host.bus.publish(self._topic(sensor.component, name), config, retain=True)

    def _topic(self, component: str, name: str) -> str:
        return f"homeassistant/{component}/watchclock-{self._host.topics.site}/{name}/config"

    def _config(self, sensor: _Sensor, point: Checkpoint, site: Site) -> bytes:
        topics = self._host.topics
        state = topics.state("checkpoints", point.id)
        config = {
            "name": point.label + sensor.name_suffix,
            "unique_id": f"watchclock_{site.id}_{point.id}_{sensor.device_class}",
            "device_class": sensor.device_class,
            "state_topic": state,
            "value_template": sensor.value_template,
            # Behind a bridge, nothing else would say that this computer has died. State comes each minute.
            "expire_after": 180,
            "availability_mode": "all",
            "availability": [
                {"topic": topics.status("timer")},
                {"topic": topics.status("ingest")},
                {"topic": state, "value_template": _WHILE_WE_CAN_SEE},
            ],
            "device": {
                "identifiers": [f"watchclock_{site.id}"],
                "name": site.settings.label,
                "model": "Watchclock",
            },
        }
        return json.dumps(config).encode()

    def _found_retained(self, packet: Packet) -> None:
        *_, name, _config = packet.topic.split("/")

        def reconsider() -> None:
            self._announced[name] = None
            self.announce(name, self._host.site)

        if packet.retained and name.isprintable():
            self._host.post(reconsider)
