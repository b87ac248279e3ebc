"""Zigbee2MQTT: buttons and sensors, each a source under its friendly name.

Every message repeats all that it has cached of a device, except for a button's action. So an action is an
event whenever it comes, and anything else only when it changes.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.fields import table, text
from watchclock_ingest.reading.model import Request, Sighting, remember
from watchclock_shared.errors import Refusal
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import fold

from .model import Message, News, Reader, SourceState, json_object, says_online
from .zigbee_words import action_in, flags_in, is_quiet, may_be_an_alarm, other_words_in

_VISITS = ("person", "input")
_DOUBTED_AFTER_A_BREAK = ("fire", "panic", "fall")
_COMMAND = re.compile(r"/(set|get)(/[^/]*)?$")
_IN_EVERY_MESSAGE = ("linkquality", "last_seen", "elapsed")
_MOST_OTHERS = 200  # properties that we do not know, for each device
_REPUBLISHING = 10 * SECOND  # after a restart, how long it may take to send what it had cached


@dataclass(slots=True)
class _Device:
    active: dict[tuple[str, str], bool] = field(default_factory=dict)  # by property and kind
    others: dict[str, str] = field(default_factory=dict)  # the values of properties that we do not know
    digest: int | None = None  # of the cached part of its last message
    measured: dict[str, float] | None = None  # the numbers in it
    pressed_with: str = ""  # the action in the message that turned its `sos` true
    last_sent_at: int | None = None
    offline: bool = False
    may_have_left: bool = False  # it saw someone before an outage, and has not been heard live since


class Zigbee2Mqtt(Reader):
    def __init__(self, base: str) -> None:
        self._prefix = f"{base}/"
        self._devices: dict[str, _Device] = {}
        self._available: dict[str, None] = {}  # the folded names whose availability this connection has had
        self._checks_availability: Callable[[str], bool] = lambda _: True  # until `bridge/info` says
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

    def unvouched_since(self, source: str, now: int) -> int | None:
        """None if Zigbee2MQTT checks on this source, and otherwise `now`.

        An `online` stays retained after availability is switched off, so that alone is not enough.
        """
        return None if source in self._available and self._checks_availability(source) else now

    def interrupted(self, heard_until: int) -> list[Sighting]:
        """Forgets each alarm that was going on.

        If we missed the end of a fire, the next one would not look like a change. A presence is left open.
        The sensor may say nothing more while the guard sits still, so an end would get him blamed. Without
        one, the timer keeps that time in doubt until the sensor speaks.
        """
        self._available.clear()
        for device in self._devices.values():
            _lose_sight(device)
            device.active = {
                (name, kind): active
                for (name, kind), active in device.active.items()
                if not (active and kind in _DOUBTED_AFTER_A_BREAK)
            }
        return []

    def abandoned(self, heard_until: int) -> list[Sighting]:
        occupied = [name for name, device in self._devices.items() if "person" in _active_kinds(device)]
        return [Sighting(name, "person", active=False, time=heard_until, paired=True) for name in occupied]

    def remembered(self) -> dict[str, Any]:
        """For each device, each known property's flag under `property kind`, and the others' values."""
        return {
            name: {" ".join(key): active for key, active in device.active.items()} | device.others
            for name, device in self._devices.items()
            if device.active or device.others
        }

    def recall(self, remembered: dict[str, Any]) -> None:
        for name, values in remembered.items():
            device = self._devices[name] = _Device()
            for key, value in dict(values).items():
                if isinstance(value, str):
                    device.others[key] = value
                elif " " in key:
                    known, _, kind = key.partition(" ")
                    device.active[known, kind] = value
                else:  # the first format had only the property's name
                    device.active |= dict.fromkeys(flags_in({key: True}), value)

    def _bridge(self, topic: str, message: Message, now: int) -> News:
        if topic == "bridge/info" and (config := _config_in(message)):
            self._checks_availability = _availability_under(config)
            if table(config.get("advanced")).get("output") == "attribute":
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
        remember(self._available, fold(name), None)
        device.offline = not online
        if device.offline:
            _lose_sight(device)
        return News(sources={name: SourceState(online, device.last_sent_at)})

    def _state(self, name: str, message: Message, request: Request) -> News:
        state = json_object(message)
        device = self._device(name)
        is_old = message.retained or request.arrival < self._republishing_until
        was_pressed = "panic" in _active_kinds(device)
        sightings = _changes(name, device, state, message.retained, is_old)
        settings = _other_changes(name, device, state, message.retained)
        action = None if message.retained else action_in(state)
        last_seen = time_in(state.get("last_seen"), request)
        is_repeat = is_old or (last_seen is not None and last_seen == device.last_sent_at)
        has_other_cause = _measures_anew(device, state) or sightings or settings
        # Some buttons never turn `sos` back, so a new message that is like the first is another press.
        action_word = text(state.get("action"))
        if not was_pressed:
            device.pressed_with = action_word
        elif action_word == device.pressed_with and _says_panic(state) and not (is_repeat or has_other_cause):
            sightings.append(Sighting(name, "panic"))
        if not (is_old or message.queued):
            sightings += _renewed_presence(name, device, state)
        if action:
            # Some buttons tell of one press both as an action and as a property.
            others = (each for each in sightings if each.kind != action.kind)
            sightings = [Sighting(name, action.kind, action.active), *others]
        is_alive = any(each.active for each in sightings)  # Zigbee2MQTT may itself have changed a setting
        sightings += settings
        if message.queued:
            for sighting in sightings:
                sighting.time = last_seen if sighting.active else None
        # A message that only repeats the cache may be Zigbee2MQTT's own, and not the device's.
        digest = hash(repr([item for item in state.items() if not item[0].startswith(("action", "click"))]))
        is_from_device = bool(sightings) or (digest != device.digest and not is_old)
        device.digest = digest
        if last_seen or (is_from_device and not message.queued):
            device.last_sent_at = last_seen or request.arrival
        if device.offline and not message.queued and is_alive:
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
    for key, active in flags_in(state).items():
        _, kind = key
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


def _other_changes(name: str, device: _Device, state: dict[str, object], retained: bool) -> list[Sighting]:
    """A property that we do not know is an event under its own name, so that Setup lists it.

    A device has many settings, so a value that is seen for the first time counts only if it may be an alarm.
    """
    sightings = []
    for key, word in other_words_in(state).items():
        before = device.others.get(key)
        is_raised = not is_quiet(word) and (before is not None or may_be_an_alarm(key))
        if (
            word == before
            or (retained and is_raised)
            or (before is None and len(device.others) >= _MOST_OTHERS)
        ):
            continue
        device.others[key] = word
        if is_raised or (before is not None and not is_quiet(before) and not retained):
            sightings.append(Sighting(name, key, active=is_raised))
    return sightings


def _says_panic(state: dict[str, object]) -> bool:
    return any(active and kind == "panic" for (_, kind), active in flags_in(state).items())


def _measures_anew(device: _Device, state: dict[str, object]) -> bool:
    """Whether a number in it has changed, such as the battery's, other than those that always do."""
    before = device.measured
    device.measured = {
        key: value
        for key, value in state.items()
        if isinstance(value, int | float) and not isinstance(value, bool) and key not in _IN_EVERY_MESSAGE
    }
    return before is not None and device.measured != before


def _lose_sight(device: _Device) -> None:
    device.may_have_left = "person" in _active_kinds(device)


def _renewed_presence(name: str, device: _Device, state: dict[str, object]) -> list[Sighting]:
    """The first word after an outage that someone is still there ends the old presence, and begins one."""
    if not (device.may_have_left and any(kind == "person" for _, kind in flags_in(state))):
        return []
    device.may_have_left = False
    return [Sighting(name, "person", active=active, paired=True) for active in (False, True)]


def _active_kinds(device: _Device) -> set[str]:
    return {kind for (_, kind), active in device.active.items() if active}


def _opens_object(message: Message) -> bool:
    return message.payload[:100].lstrip().startswith(b"{")


def _config_in(info: Message) -> dict[str, object]:
    try:
        return table(json_object(info).get("config"))
    except Refusal:
        return {}


def _availability_under(config: dict[str, object]) -> Callable[[str], bool]:
    """Whether Zigbee2MQTT checks on a device, by its folded name. Version 1's settings have no `enabled`."""

    def is_on(setting: object) -> bool:
        return bool(table(setting).get("enabled", True) if isinstance(setting, dict) else setting)

    for_all = is_on(config.get("availability")) or bool(
        table(config.get("advanced")).get("availability_timeout")
    )
    own = {
        fold(text(device.get("friendly_name"))): is_on(device["availability"])
        for device in map(table, table(config.get("devices")).values())
        if device.get("availability") is not None
    }
    return lambda name: own.get(name, for_all)
