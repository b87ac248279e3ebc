"""`[[device]]` in the site file: its keys, and the mistakes that can be made with them."""

import ipaddress
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field, IPvAnyAddress, PlainValidator

from watchclock_shared.errors import BadValue
from watchclock_shared.site.mistakes import Mistake, mistake_at
from watchclock_shared.site.tables import Duration, Entry, Kind, Lowered, Table, Text, Token
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import SECOND, spell_duration
from watchclock_shared.vocabulary import Format

from .mqtt import (
    ONLY_OVER_MQTT,
    OVER_MQTT,
    Broker,
    Subscription,
    check_topic,
    has_wildcard,
    parse_broker,
    subscription_for,
)

if TYPE_CHECKING:
    from watchclock_shared.site.model import Site


PROBE_EVERY = 10 * SECOND
"""How often ingest tries a device's `probe`, or makes a round trip to its MQTT broker."""

NUMBERED_SOURCES = {"hikvision", "dahua", "uniview", "aibox", "vigi", "reolink"}

_HAVE_FIXED_PATHS = {"dahua", "uniview"}


def _host_and_port(value: object) -> tuple[str, int]:
    found = re.fullmatch(
        r"(?:(?P<name>[\w.-]+)|\[(?P<ipv6>[0-9a-fA-F:]+)\]):(?P<port>\d{1,5})", str(value).strip()
    )
    if not found or not 0 < int(found["port"]) < 65536:
        raise BadValue('is not a host and port; write it like "192.0.2.10:80"', value)
    return found["name"] or found["ipv6"], int(found["port"])


def _expression(value: str) -> str:
    import jmespath

    try:
        jmespath.compile(value)
    except jmespath.exceptions.JMESPathError:
        raise BadValue('is not a JMESPath; write it like "alarm.camera"', value) from None
    return value


Expression = Annotated[str, AfterValidator(_expression)]


class Mapping(Table):
    """Where the `mapped` format finds each field of an event."""

    events: Expression | None = None
    source: Expression | None = None
    kind: Expression
    time: Expression | None = None
    id: Expression | None = None
    active: Expression | None = None
    picture: Expression | None = None
    by: Expression | None = None
    badge: Expression | None = None
    kinds: dict[str, Kind] = Field({})
    reply: str | None = None


class Device(Entry):
    """`[[device]]`: a box or a camera that sends us events, or publishes them on an MQTT broker."""

    token: Token | None = Field(None, repr=False)
    """It sends to `/e/<token>`. Required, unless it has `mqtt`, or is Dahua or Uniview with an `address`."""
    format: Annotated[Format, Lowered] = "native"
    """Its make, as the table of devices names it."""
    heartbeat: Duration | None = None
    """It sends something at least this often."""
    probe: Annotated[tuple[str, int], PlainValidator(_host_and_port)] | None = None
    """A `host:port` to connect to every 10 seconds. It counts once the device has sent a request with its
    present token."""
    silent_after: Duration | None = None
    """How long a quiet makes it silent. The default is worked out as below."""
    address: IPvAnyAddress | None = None
    """An IP address that stands in for the token, on the format's fixed paths only."""
    map: Mapping | None = None
    """For the format `mapped`: a `[device.map]` table that says where each field is."""
    mqtt: Annotated[Broker, PlainValidator(parse_broker)] | None = None
    """`mqtt://user:password@host:1883`, or `mqtts://`, where Watchclock subscribes. It then has no `token`,
    `probe` or `address`."""
    topic: Annotated[Text, AfterValidator(check_topic)] | None = None
    """With `mqtt`: where it publishes. Frigate and Zigbee2MQTT have their usual one by default."""

    @property
    def supervised(self) -> bool:
        return bool(self.heartbeat or self.probe or self.mqtt)

    @property
    def subscription(self) -> Subscription:
        """What ingest subscribes to, if the device has `mqtt`."""
        return subscription_for(self.format, self.topic)


def never_sent(device: Device, sources: Sequence[str]) -> str | None:
    """Why the device can never send any of these sources, or None if it can."""
    numbered = any(re.fullmatch(r"main|(input|channel):.+", name) for name in sources)
    if device.format in NUMBERED_SOURCES and not numbered:
        return f'a {device.format} device calls its sources "input:N", "channel:N" or "main"'
    return None


def needs_no_token(device: Device) -> bool:
    if device.topic or device.format in ONLY_OVER_MQTT:
        return True  # what it lacks is `mqtt`, and another mistake says so
    return device.address is not None and device.format in _HAVE_FIXED_PATHS


def device_mistakes(device: Device, _site: "Site") -> Iterator[Mistake]:
    yield from _over_mqtt(device) if device.mqtt else _over_http(device)
    interval = _between_signs(device)
    if device.silent_after and device.silent_after <= interval:
        yield mistake_at(
            "silent_after",
            f"silent_after must be longer than the {spell_duration(interval)} between its signs of life",
            in_a_form=f"This must be longer than the {say_duration(interval)} between its signs of life.",
        )
    if device.format == "mapped" and not device.map:
        yield mistake_at(
            "format", 'format = "mapped" needs a [device.map] table that says where each field is'
        )
    if device.format != "mapped" and device.map:
        yield mistake_at(
            "map", '[device.map] has no effect on this format; set format = "mapped" or remove it'
        )
    if device.address and str(device.address) == _container_gateway():
        yield mistake_at(
            "address",
            "address is this container's gateway, which any caller can appear as; "
            "remove it and give the device its token as a Basic or Digest password",
            in_a_form="Under Docker any caller can appear to have this address. Empty it, "
            "and give the device its token as a Basic or Digest password.",
        )


def _between_signs(device: Device) -> int:
    if device.mqtt:
        # A heartbeat that comes over MQTT is told with the next round trip to the broker.
        return PROBE_EVERY + (device.heartbeat or 0)
    return device.heartbeat or (PROBE_EVERY if device.probe else 0)


def _over_http(device: Device) -> Iterator[Mistake]:
    remedy = 'add mqtt = "mqtt://user:password@host:1883" with the address of its broker'
    if device.format in ONLY_OVER_MQTT:
        yield mistake_at("format", f"{device.format} is heard over MQTT; {remedy}")
    elif device.topic:
        yield mistake_at("topic", f"it has a topic but no broker; {remedy}")


def _over_mqtt(device: Device) -> Iterator[Mistake]:
    if device.format not in OVER_MQTT:
        yield mistake_at(
            "mqtt",
            f"a {device.format} device sends over HTTP; remove mqtt, or use one of: {', '.join(OVER_MQTT)}",
        )
    elif device.format not in ONLY_OVER_MQTT and not device.topic:
        yield mistake_at(
            "topic",
            'it has no topic; add topic = "..." with the one that it publishes on, or set its format',
            in_a_form="Give the topic that it publishes on.",
        )
    for key in ("token", "address", "probe"):
        if getattr(device, key):
            yield mistake_at(
                key, f"it is heard and supervised through its broker, so {key} has no effect; remove it"
            )
    if device.format in ONLY_OVER_MQTT and device.heartbeat:
        yield mistake_at(
            "heartbeat",
            f"{device.format} says itself when it is offline, so heartbeat has no effect; remove it",
        )
    if has_wildcard(device.subscription.base):
        yield mistake_at(
            "topic",
            f'its topic must start with the one that is set in {device.format}, such as "{device.format}"',
        )


@cache
def _container_gateway() -> str | None:
    if not any(Path(marker).exists() for marker in ("/.dockerenv", "/run/.containerenv")):
        return None
    for route in Path("/proc/net/route").read_text().splitlines()[1:]:
        _, destination, gateway, *_ = route.split()
        if int(destination, 16) == 0:
            return str(ipaddress.IPv4Address(bytes.fromhex(gateway)[::-1]))
    return None


def unknown_device(name: str, site: "Site") -> Mistake:
    known = ", ".join(list(site.device)[:10]) or "none yet"
    return mistake_at(
        "device",
        "device is not the id of any [[device]]; correct it, or add a [[device]] with that id",
        f'there is no device "{name}"; add a [[device]] with that id, or use one of: {known}',
        in_a_form="That device has been removed. Choose another.",
    )
