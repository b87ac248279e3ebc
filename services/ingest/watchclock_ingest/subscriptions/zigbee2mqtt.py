"""Zigbee2MQTT: buttons and sensors, each a source under its friendly name.

Every message repeats all that it has cached of a device, except for a button's action. So an action is an
event whenever it comes, and anything else only when it changes.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from watchclock_shared.errors import Refusal
from watchclock_shared.time.durations import SECOND

from ..formats.dates import time_in
from ..formats.fields import table, text
from ..formats.model import Request, Sighting
from .model import Message, News, Reader, SourceState, json_object, remember, says_online

_KINDS = {
    "smoke": "fire",
    "sos": "panic",
    "emergency": "panic",
    "tamper": "tamper",
    "occupancy": "person",
    "presence": "person",
    "contact": "input",
    "gas": "gas",
    "carbon_monoxide": "carbon_monoxide",
    "water_leak": "water_leak",
}
_VISITS = ("person", "input")
_DOUBTED_AFTER_A_BREAK = ("fire", "panic")
_FLAGS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}
_ACTION_KINDS = {
    **dict.fromkeys(("sos", "emergency", "panic"), "panic"),
    **dict.fromkeys(("vibration", "tilt", "drop", "fall", "wakeup"), "motion"),  # which nobody has to press
    "fire": "fire",
    "tamper": "tamper",
}
_RELEASES = {"release", "released", "stop"}
_COMMAND = re.compile(r"/(set|get)(/[^/]*)?$")
_REPUBLISHING = 10 * SECOND  # after a restart, how long it may take to send what it had cached


@dataclass(slots=True)
class _Device:
    active: dict[str, bool] = field(default_factory=dict)  # by property
    digest: int | None = None  # of the cached part of its last message
    last_sent_at: int | None = None
    offline: bool = False
    may_have_left: bool = False  # it saw someone before an outage, and has not been heard live since


class Zigbee2Mqtt(Reader):
    def __init__(self, base: str) -> None:
        self._prefix = f"{base}/"
        self._devices: dict[str, _Device] = {}
        self._stopped = False
        self._republishing_until = 0

    def read(self, message: Message, request: Request) -> News:
        topic = message.topic.removeprefix(self._prefix)
        if topic == message.topic or not message.payload or _COMMAND.search(topic):
            return News()
        if topic.startswith("bridge/"):
            return self._bridge(topic, message, request.arrival)
        if topic.endswith("/availability"):
            return self._availability(text(topic.removesuffix("/availability")), message)
        name = text(topic)
        # Such as <name>/action, which repeats what the JSON message said.
        is_one_property = "/" in topic and name not in self._devices
        if not name or ((is_one_property or message.retained) and not _opens_object(message)):
            return News()
        return self._state(name, message, request)

    def interrupted(self, heard_until: int) -> list[Sighting]:
        """If we missed the end of a fire, the next one would not look like a change.

        A presence is left open. The sensor may say nothing more while the guard sits still, so an end would
        get him blamed. Without one, the timer keeps that time in doubt until the sensor speaks.
        """
        for device in self._devices.values():
            _lose_sight(device)
            device.active = {
                key: active
                for key, active in device.active.items()
                if not (active and _KINDS[key] in _DOUBTED_AFTER_A_BREAK)
            }
        return []

    def abandoned(self, heard_until: int) -> list[Sighting]:
        occupied = [name for name, device in self._devices.items() if "person" in _active_kinds(device)]
        return [Sighting(name, "person", active=False, time=heard_until, paired=True) for name in occupied]

    def remembered(self) -> dict[str, Any]:
        return {name: dict(device.active) for name, device in self._devices.items() if device.active}

    def recall(self, remembered: dict[str, Any]) -> None:
        for name, active in remembered.items():
            self._devices[name] = _Device({key: active[key] for key in _KINDS if key in active})

    def _bridge(self, topic: str, message: Message, now: int) -> News:
        if topic == "bridge/info" and _sends_no_json(message):
            raise Refusal("Zigbee2MQTT sends no JSON; set its output to json or attribute_and_json.")
        online = says_online(message) if topic == "bridge/state" else None
        if online is not None:
            if online and self._stopped:
                self._republishing_until = now + _REPUBLISHING
            self._stopped = not online
            if self._stopped:
                for device in self._devices.values():
                    _lose_sight(device)
        return News(sender_online=online)

    def _availability(self, name: str, message: Message) -> News:
        online = says_online(message)
        if online is None:
            return News()
        device = self._device(name)
        device.offline = not online
        if device.offline:
            _lose_sight(device)
        return News(sources={name: SourceState(online, device.last_sent_at)})

    def _state(self, name: str, message: Message, request: Request) -> News:
        state = json_object(message)
        device = self._device(name)
        is_old = message.retained or request.arrival < self._republishing_until
        sightings = _changes(name, device, state, message.retained, is_old)
        if not (is_old or message.queued):
            sightings += _renewed_presence(name, device, state)
        if not message.retained and (action := _action(name, state)):
            # Some buttons tell of one press both as an action and as a property.
            sightings = [action, *(each for each in sightings if each.kind != action.kind)]
        last_seen = time_in(state.get("last_seen"), request)
        if message.queued:
            for sighting in sightings:
                sighting.time = last_seen if sighting.active else None
        # A message that only repeats the cache may be Zigbee2MQTT's own, and not the device's.
        digest = hash(repr([item for item in state.items() if not item[0].startswith(("action", "click"))]))
        is_from_device = bool(sightings) or (digest != device.digest and not is_old)
        device.digest = digest
        if last_seen or (is_from_device and not message.queued):
            device.last_sent_at = last_seen or request.arrival
        if device.offline and not message.queued and any(sighting.active for sighting in sightings):
            device.offline = False  # an "offline" stays retained if availability is then turned off
            return News(sightings, sources={name: SourceState(online=True)})
        return News(sightings)

    def _device(self, name: str) -> _Device:
        device = self._devices.get(name) or _Device()
        remember(self._devices, name, device)
        return device


def _changes(
    name: str, device: _Device, state: dict[str, object], retained: bool, is_old: bool
) -> list[Sighting]:
    before = _active_kinds(device)
    for key, kind in _KINDS.items():
        flag = _FLAGS.get(text(state.get(key)).lower())
        if flag is None:
            continue
        active = not flag if key == "contact" else flag  # a door makes contact when it is shut
        if retained and active and kind not in _VISITS:
            continue  # this raises no alarm, so the next live message that says the same has to
        if retained and kind == "person" and device.may_have_left:
            continue  # this is no event, so it is left for a live message to end the presence
        if active and is_old and kind in _VISITS and key not in device.active:
            before.add(kind)  # it may have been so for days
        device.active[key] = active
    if retained:
        return []
    after = _active_kinds(device)
    device.may_have_left &= "person" in after
    return [Sighting(name, kind, active=kind in after, paired=True) for kind in sorted(before ^ after)]


def _lose_sight(device: _Device) -> None:
    device.may_have_left = "person" in _active_kinds(device)


def _renewed_presence(name: str, device: _Device, state: dict[str, object]) -> list[Sighting]:
    """The first word after an outage that someone is still there ends the old presence, and begins one."""
    if not (device.may_have_left and any(_KINDS.get(key) == "person" for key in state)):
        return []
    device.may_have_left = False
    return [Sighting(name, "person", active=active, paired=True) for active in (False, True)]


def _active_kinds(device: _Device) -> set[str]:
    return {_KINDS[key] for key, active in device.active.items() if active}


def _action(name: str, state: dict[str, object]) -> Sighting | None:
    """Old releases call it `click`. A blank one follows each press, to reset Home Assistant's sensor."""
    words = re.findall(r"[^\W_]+", (text(state.get("action")) or text(state.get("click"))).lower())
    if not words:
        return None
    kind = next((_ACTION_KINDS[word] for word in words if word in _ACTION_KINDS), "input")
    return Sighting(name, kind, active=_RELEASES.isdisjoint(words))


def _opens_object(message: Message) -> bool:
    return message.payload[:100].lstrip().startswith(b"{")


def _sends_no_json(info: Message) -> bool:
    try:
        config = table(json_object(info).get("config"))
    except Refusal:
        return False
    return table(config.get("advanced")).get("output") == "attribute"
