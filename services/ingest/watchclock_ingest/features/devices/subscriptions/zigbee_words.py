"""What Zigbee2MQTT's properties and actions mean. The names are those of zigbee-herdsman-converters 26."""

import re
from functools import lru_cache
from typing import NamedTuple

from watchclock_ingest.features.devices.formats.common import Meaning
from watchclock_ingest.reading.fields import text
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED

_YES = frozenset({"true", "on", "1"})
_NO = frozenset({"false", "off", "0"})
_ALARM = _YES | {"alarm", "leak", "water_leakage_yes", "fall", "fall_alarm"}
_SOMEONE = frozenset({"presence", "move", "motion", "motion_and_presence", "stationary", "peaceful"})

_POSTURES = frozenset({"occupied", "sitting", "on_the_bed", "low_posture", "falling"})

# Of the properties that we do not know, these are never news, and those may be an alarm at first sight.
_HOUSEKEEPING = re.compile(r"(action|click|state|update|color|effect)(_.*)?|.*(last_seen|time|date)(stamp)?")
_ALARMING = re.compile(r"alarm|alert|warning|smoke|fire|gas|leak|fall|sos|panic")
_SETTING = re.compile(r"enable|_(mode|switch|volume|melody|ringtone|sound|tone|duration|unit|sensitivity)")
_QUIET = _NO | {"normal", "none", "ok", "idle", "clear", "safe", "no_alarm", "inactive", "cancel", "canceled"}
_ACTION_WORDS = {
    **dict.fromkeys(("sos", "emergency", "panic"), "panic"),
    **dict.fromkeys(("vibration", "tilt", "drop", "fall", "wakeup", "region"), "motion"),
    **dict.fromkeys(("failure", "match"), ACCESS_DENIED),
    "fire": "fire",
    "tamper": "tamper",
}
_MOTIONS = ("motion", "movement", "orientation", "static")
# A timer, a sensor or someone far away causes these, so they keep their own names and are no visit.
_NOBODY_THERE = re.compile(
    r"auto_.*|schedule_.*|zigbee_.*|access_remote|non_access_.*|.*_request|(entry|exit)_delay|screen_sleep"
    r"|identify|unknown|locked|door_closed|opening|closing|moving|stopped|high|low"
)
_RELEASES = {"release", "released", "stop"}

_SOMEONE |= {"small_movement", "large_movement"}


class _Family(NamedTuple):
    """Properties with these names are of this kind, and active while they have one of these values."""

    kind: str
    names: str
    active: frozenset[str]
    inactive: frozenset[str] | None = None
    """For a name that other sorts of device use too. By default, any other value is inactive."""


_FAMILIES = (
    _Family("fire", r"smoke(_alarm_\d|(_sensor)?_state)?|fire", _ALARM),
    _Family("fire", r"heat", frozenset({"true"}), frozenset({"false"})),  # a thermostat's is ON or OFF
    _Family("gas", r"gas(_alarm_\d|_sensor_state)?", _ALARM),
    _Family("carbon_monoxide", r"carbon_monoxide(_alarm_\d)?|co_state", _ALARM),
    _Family("water_leak", r"(active_)?water_leak(_(alarm|wire|zone)_\d|_both_zones|age_state)?", _ALARM),
    _Family("water_leak", r"(channel|input)_\d+_leak_detect(_\d+)?|water_condition_alarm", _ALARM),
    _Family("fall", r"fall(_down)?_status", _ALARM),
    _Family("fall", r"status", frozenset({"falling"}), _POSTURES | {"unoccupied"}),
    _Family("panic", r"sos(_alarm)?|emergency|panic", _ALARM),
    _Family("tamper", r"tamper(_alarm)?", _ALARM),
    _Family("person", r"presence|occupancy(_\d+|_alarm_\d|_in|_out|_or|_and|_left|_right)?", _YES),
    _Family("person", r"presence_state", _SOMEONE),
    _Family("person", r"state", _SOMEONE, frozenset({"none", "absence"})),
    _Family("person", r"status", _POSTURES, frozenset({"unoccupied"})),
    _Family("input", r"(garage_door_)?contact", _NO),  # a door makes contact when it is shut
    _Family("input", r"contact_alarm_\d|dry_contact|door_state", _YES | {"contact_closed", "open"}),
)


def flags_in(state: dict[str, object]) -> dict[tuple[str, str], bool]:
    """For each property that we know, by its name and kind, whether it is active."""
    has_plain_presence = any(text(state.get(name)) for name in ("presence", "occupancy"))
    flags = {}
    for name, value in state.items():
        word = text(value).lower()
        for family in _families_of(name) if word else ():
            if family.inactive is None or word in family.active | family.inactive:
                # A finer state may be left as it was when the person went, so it yields to a plain one.
                outranked = (
                    family.kind == "person" and has_plain_presence and name not in ("presence", "occupancy")
                )
                flags[name, family.kind] = word in family.active and not outranked
    return flags


def other_words_in(state: dict[str, object]) -> dict[str, str]:
    """The value of each property that we do not know, and that is a switch or a choice, not a measurement."""
    known = {name for name, _ in flags_in(state)}
    return {
        text(name): text(value).lower()
        for name, value in state.items()
        if name not in known and text(name) and text(value) and not _HOUSEKEEPING.fullmatch(name)
        if isinstance(value, bool | str) or (value in (0, 1) and may_be_an_alarm(name))
    }


def may_be_an_alarm(name: str) -> bool:
    return bool(_ALARMING.search(name)) and not _SETTING.search(name)


def is_quiet(word: str) -> bool:
    return word in _QUIET


def action_in(state: dict[str, object]) -> Meaning | None:
    """What a button's action means.

    Old releases call it `click`. A blank one follows each press, to reset Home Assistant's sensor.
    """
    words = re.findall(r"[^\W_]+", (text(state.get("action")) or text(state.get("click"))).lower())
    action = "_".join(words)
    if action in ("", "none"):
        return None
    if kind := next((_ACTION_WORDS[word] for word in words if word in _ACTION_WORDS), None):
        return Meaning(kind, active=_RELEASES.isdisjoint(words))
    if action in _MOTIONS:
        return Meaning("motion")
    if _NOBODY_THERE.fullmatch(action):
        return Meaning(action)
    if text(state.get("action_source_name")) == "rf":  # a lock that was worked by radio
        return Meaning(f"remote_{action}")
    return Meaning("input", active=_RELEASES.isdisjoint(words))


@lru_cache(maxsize=1024)
def _families_of(name: str) -> tuple[_Family, ...]:
    return tuple(family for family in _FAMILIES if re.fullmatch(family.names, name))
