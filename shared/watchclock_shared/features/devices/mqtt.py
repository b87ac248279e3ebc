"""A device's `mqtt` and `topic`: where its broker is, and what to subscribe to there."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from watchclock_shared.vocabulary import Format

ONLY_OVER_MQTT = ("frigate", "zigbee2mqtt")
"""Each is also the topic that its sender publishes under, unless it has been told otherwise."""
OVER_MQTT = (*ONLY_OVER_MQTT, "native", "mapped")
_LONGEST = 1000
# The login runs to the last @, so that a password that was not percent-encoded is not taken for a host.
_URL = re.compile(
    r"(?P<scheme>mqtts?)://(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?:(?P<name>[\w-]{1,63}(?:\.[\w-]{1,63})*\.?)|\[(?P<ipv6>[0-9a-f:.]+)\])(?::(?P<port>[0-9]{1,5}))?/?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Broker:
    host: str
    port: int
    tls: bool
    user: str | None
    password: str | None = field(repr=False)

    @property
    def address(self) -> str:
        """Its host and port, which are fit to show."""
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_broker(value: object) -> Broker:
    """Reads the `mqtt` key. No mistake quotes the value, since it holds a password."""
    found = _URL.fullmatch(value.strip()) if isinstance(value, str) and len(value) <= _LONGEST else None
    if not found:
        raise ValueError(
            'write it like "mqtt://user:password@192.0.2.10:1883", or with mqtts:// for TLS; '
            "a topic goes in the topic key"
        )
    tls = found["scheme"].lower() == "mqtts"
    port = int(found["port"] or (8883 if tls else 1883))
    if not 0 < port < 65536:
        raise ValueError("its port must be from 1 to 65535")
    if found["password"] and not found["user"]:
        raise ValueError("it has a password but no user; MQTT needs both, as in mqtt://user:password@host")
    try:
        user = unquote(found["user"] or "", errors="strict")
        password = unquote(found["password"] or "", errors="strict")
    except UnicodeDecodeError:
        raise ValueError("a % in its login starts an escape; write a real one as %25") from None
    return Broker(found["name"] or found["ipv6"], port, tls, user or None, password or None)


def check_topic(topic: str) -> str:
    if "://" in topic:
        raise ValueError("it is an address; that goes with the MQTT broker, in mqtt")
    if not topic.isprintable():
        raise ValueError("it holds a character that cannot be printed; retype it")
    if topic.startswith("$share/"):
        raise ValueError("a shared subscription hears only some of the messages; remove $share/ and its name")
    levels = topic.split("/")
    mixed = any(len(level) > 1 and has_wildcard(level) for level in levels)
    if mixed or "#" in levels[:-1]:
        raise ValueError('+ stands for one whole level and # for all the rest, as in "site/+/events/#"')
    return topic


def has_wildcard(topic: str) -> bool:
    return "+" in topic or "#" in topic


@dataclass(frozen=True, slots=True)
class Subscription:
    filters: tuple[str, ...]
    base: str = ""  # what Frigate calls its topic_prefix, and Zigbee2MQTT its base_topic
    health: tuple[str, ...] = ()  # where a hub tells of what is behind it; these are no part of its identity

    @property
    def all_filters(self) -> tuple[str, ...]:
        return (*self.filters, *self.health)


def subscription_for(format: Format, topic: str | None) -> Subscription:
    """What to subscribe to, whichever of its many spellings the topic was given in."""
    if format == "frigate":
        return _frigate(topic or format)
    if format == "zigbee2mqtt":
        return _zigbee2mqtt(topic or format)
    return Subscription((topic,) if topic else ())


def _frigate(topic: str) -> Subscription:
    base = re.sub(r"/(#|\+|events(/#)?|reviews|available)?$", "", topic)
    wanted = ("available", "events", "+/status/detect", "+/detect/state", "+/enabled/state")
    return Subscription(tuple(f"{base}/{rest}" for rest in wanted), base, health=(f"{base}/stats",))


def _zigbee2mqtt(topic: str) -> Subscription:
    levels = topic.removesuffix("/").removesuffix("/action").split("/")
    length = _levels_in_base(levels)
    base = "/".join(levels[:length])
    names = "/".join(levels[length:])
    if names in ("", "+", "#"):
        return Subscription((f"{base}/#",), base)
    filters = [f"{base}/bridge/state", f"{base}/{names}"]
    if not names.endswith("#"):
        filters.append(f"{base}/{names}/availability")
    return Subscription(tuple(filters), base, health=(f"{base}/bridge/info",))


def _levels_in_base(levels: list[str]) -> int:
    """How many levels are the base topic. It must be inferred, since a friendly name may hold slashes too."""
    for count, level in enumerate(levels, 1):
        if level.lower().startswith(("zigbee2mqtt", "z2m")):
            return count
    if levels[-1] in ("+", "#"):
        return max(len(levels) - 1, 1)
    return 1
