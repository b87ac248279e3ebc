"""Mistakes that span a site file's entries, and set-ups that deserve a warning."""

import ipaddress
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..text.times import say_duration
from ..time.durations import spell_duration
from ..traits import can_be_critical
from ..vocabulary import fold
from .cautions import cautions, never_sent
from .lines import Place
from .mistakes import Mistake
from .model import PROBE_EVERY, Alarm, Checkpoint, Device, Entry, Route, Site, Table, Target
from .mqtt import ONLY_OVER_MQTT, OVER_MQTT, has_wildcard
from .route_checks import route_mistakes
from .tags import why_labels_cannot_be_printed

_SHOWN_KEYS = ("name", "area", "title", "source", "kind", "kinds")  # screens and pushes repeat these
_ADDRESS_WITH_PASSWORD = re.compile(r"://[^\s/]*:\S*@")
_HAVE_FIXED_PATHS = {"dahua", "uniview"}


def mistakes(site: Site, need_tokens: bool) -> Iterator[Mistake]:
    """Each check gives the place of a mistake within its table, and this adds where the table is."""
    first_with: dict[tuple[str, object], Place] = {}
    holders = {id(holder) for holder in site.token_holders}
    known_to_others = _known_to_others(site) if site.tagged else ""
    for place, table in _tables(site):
        is_holder = id(table) in holders
        found = [*_duplicates(table, place, is_holder, first_with), *_passwords_on_show(table)]
        if need_tokens and is_holder:
            found += _missing_token(table)
        match table:
            case Device():
                found += _device(table)
            case Checkpoint():
                found += _checkpoint(table, site)
                found += _tag_on_show(table, known_to_others)
            case Route():
                found += route_mistakes(table, site)
            case Alarm():
                found += _alarm(table, int(place[1]), site)
            case Target():
                found += _target(table)
        entry_id = table.id if isinstance(table, Entry) else None
        for mistake in found:
            yield replace(mistake, place=(*place, *mistake.place), entry_id=entry_id)


def _tables(site: Site) -> Iterator[tuple[Place, Table]]:
    for name, field in Site.model_fields.items():
        value = getattr(site, name)
        if isinstance(value, list):
            yield from (((field.alias or name, index), entry) for index, entry in enumerate(value))
        else:
            yield (field.alias or name,), value


def _at(key: str, text: str, for_owner: str | None = None, *, in_a_form: str | None = None) -> Mistake:
    """If the table lacks that key, the mistake is given the table's own line."""
    return Mistake((key,), text, for_owner, in_a_form=in_a_form)


def _duplicates(
    table: Table, place: Place, is_holder: bool, first_with: dict[tuple[str, object], Place]
) -> Iterator[Mistake]:
    """`first_with` has where each id, secret and address was first seen, and this table's are added."""
    if isinstance(table, Entry) and first_with.setdefault(("id", (place[0], table.id)), place) != place:
        yield _at("id", "duplicate id; give each entry an id of its own")
    for key in ("token", "address") if is_holder else ("tag",):
        value = getattr(table, key, None)
        if value and (first := first_with.setdefault((key, value), place)) != place:
            other = f"[[{first[0]}]] number {int(first[1]) + 1}"
            yield _at(
                key,
                f"it has the same {key} as {other}; give each its own",
                in_a_form=f"Another {first[0]} has the same {key}. Each needs its own.",
            )


def _passwords_on_show(table: Table) -> Iterator[Mistake]:
    for key in _SHOWN_KEYS:
        if _ADDRESS_WITH_PASSWORD.search(str(getattr(table, key, ""))):
            yield _at(
                key,
                f"{key} holds an address with a password, which screens would show; remove it",
                in_a_form="This holds an address with a password, which screens would show.",
            )


def _known_to_others(site: Site) -> str:
    """Whatever screens and topics show, and the tokens that devices and programs are given."""
    values = [
        getattr(table, key, None) for _, table in _tables(site) for key in ("id", "token", *_SHOWN_KEYS)
    ]
    return "\n".join(str(value) for value in values if value).lower()


def _tag_on_show(checkpoint: Checkpoint, known_to_others: str) -> Iterator[Mistake]:
    if checkpoint.tag and checkpoint.tag.lower() in known_to_others:
        yield _at(
            "tag",
            "its tag is also in an id, a name or a token, so it is no secret; use 16 random characters",
            in_a_form="Its label's secret appears in a name. Change that name, or replace the label.",
        )


def _missing_token(holder: Table) -> Iterator[Mistake]:
    if not getattr(holder, "token", None) and not (isinstance(holder, Device) and _needs_no_token(holder)):
        yield _at(
            "token",
            'it has no token; add token = "..." with 16 random letters and digits',
            in_a_form="It needs a token. Tick the box to make one.",
        )


def _needs_no_token(device: Device) -> bool:
    if device.topic or device.format in ONLY_OVER_MQTT:
        return True  # what it lacks is `mqtt`, and another mistake says so
    return device.address is not None and device.format in _HAVE_FIXED_PATHS


def _device(device: Device) -> Iterator[Mistake]:
    yield from _over_mqtt(device) if device.mqtt else _over_http(device)
    interval = _between_signs(device)
    if device.silent_after and device.silent_after <= interval:
        yield _at(
            "silent_after",
            f"silent_after must be longer than the {spell_duration(interval)} between its signs of life",
            in_a_form=f"This must be longer than the {say_duration(interval)} between its signs of life.",
        )
    if device.format == "mapped" and not device.map:
        yield _at("format", 'format = "mapped" needs a [device.map] table that says where each field is')
    if device.format != "mapped" and device.map:
        yield _at("map", '[device.map] has no effect on this format; set format = "mapped" or remove it')
    if device.address and str(device.address) == _container_gateway():
        yield _at(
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
        yield _at("format", f"{device.format} is heard over MQTT; {remedy}")
    elif device.topic:
        yield _at("topic", f"it has a topic but no broker; {remedy}")


def _over_mqtt(device: Device) -> Iterator[Mistake]:
    if device.format not in OVER_MQTT:
        yield _at(
            "mqtt",
            f"a {device.format} device sends over HTTP; remove mqtt, or use one of: {', '.join(OVER_MQTT)}",
        )
    elif device.format not in ONLY_OVER_MQTT and not device.topic:
        yield _at(
            "topic",
            'it has no topic; add topic = "..." with the one that it publishes on, or set its format',
            in_a_form="Give the topic that it publishes on.",
        )
    for key in ("token", "address", "probe"):
        if getattr(device, key):
            yield _at(
                key, f"it is heard and supervised through its broker, so {key} has no effect; remove it"
            )
    if device.format in ONLY_OVER_MQTT and device.heartbeat:
        yield _at(
            "heartbeat",
            f"{device.format} says itself when it is offline, so heartbeat has no effect; remove it",
        )
    if has_wildcard(device.subscription.base):
        yield _at(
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


def _unknown_device(name: str, site: Site) -> Mistake:
    known = ", ".join(list(site.device)[:10]) or "none yet"
    return _at(
        "device",
        "device is not the id of any [[device]]; correct it, or add a [[device]] with that id",
        f'there is no device "{name}"; add a [[device]] with that id, or use one of: {known}',
        in_a_form="That device has been removed. Choose another.",
    )


def _checkpoint(checkpoint: Checkpoint, site: Site) -> Iterator[Mistake]:
    if checkpoint.rule == "job":
        if checkpoint.device or checkpoint.source or checkpoint.kinds:
            yield _at("rule", "a job is pinged, so it has no device, source or kinds; remove them")
        if checkpoint.tag:
            yield _at("tag", "a job is pinged, so nobody scans it; remove its tag")
    elif checkpoint.device is None:
        if not checkpoint.takes_phones:
            yield _at(
                "device",
                'it has no device; add device = "..." with the id of a [[device]], '
                'or tag = "..." with 16 random letters and digits for a label that guards scan',
                in_a_form="Nothing could tell of a visit here. Choose a device, or give it a label.",
            )
        elif checkpoint.source or checkpoint.kinds:
            yield _at("device", "source and kinds have no effect without a device; add one, or remove them")
    elif checkpoint.device not in site.device:
        yield _unknown_device(checkpoint.device, site)
    if checkpoint.token and checkpoint.rule != "job":
        yield _at("token", 'only a job has a token; remove it, or set rule = "job"')
    if checkpoint.break_ and checkpoint.rule != "post":
        yield _at("break", 'only a post allows a break; remove it, or set rule = "post"')
    if "heartbeat" in checkpoint.listens_to:
        yield _at(
            "kinds",
            'a heartbeat is never a visit; remove "heartbeat" from kinds',
            in_a_form="A heartbeat is never a visit.",
        )
    if checkpoint.threshold is None:
        if checkpoint.rule == "job":
            yield _at(
                "threshold",
                'it has no threshold; add threshold = "25h", or however often it must succeed',
                in_a_form="Say how long it may go without succeeding, such as 25 hours for a daily job.",
            )
        elif checkpoint.rule == "welfare":
            yield _at(
                "threshold",
                'it has no threshold; add threshold = "60m", or however often to call',
                in_a_form="Say how long may pass between calls, such as 60 minutes.",
            )
        elif checkpoint.id not in site.routes_through:
            remedy = 'add threshold = "60m", or list it in a [[route]]'
            yield _at(
                "threshold",
                f"it has no threshold and is on no route; {remedy}",
                in_a_form="It is on no route, so it needs a longest gap, such as 60 minutes.",
            )
    elif checkpoint.threshold >= checkpoint.duty.longest:
        yield _at(
            "threshold",
            f"its longest duty window ({spell_duration(checkpoint.duty.longest)}) is no longer than its "
            "threshold, so it could never fire; shorten the threshold or lengthen the duty",
            in_a_form=f"Its duty hours last at most {say_duration(checkpoint.duty.longest)}, "
            "so no gap could be this long. Shorten the gap, or lengthen the hours.",
        )
    for other in checkpoint.covered_by:
        if other == checkpoint.id or other not in site.checkpoint:
            remedy = "list only the ids of other checkpoints"
            yield _at(
                "covered_by",
                f"covered_by has a wrong id; {remedy}",
                f'covered_by names "{other}"; {remedy}',
                in_a_form="One of these has been removed. Take it off the list.",
            )


def _alarm(alarm: Alarm, index: int, site: Site) -> Iterator[Mistake]:
    if alarm.device and alarm.device not in site.device:
        yield _unknown_device(alarm.device, site)
    elif alarm.device and alarm.source:
        why = never_sent(site.device[alarm.device], [fold(alarm.source)])
        if why:
            yield _at("source", f"{why}, so it could never fire; use one of those")
    if alarm.kind == "heartbeat":
        yield _at("kind", "a heartbeat is not an event, so it could never fire; remove it")
    for number, earlier in enumerate(site.alarms[:index], 1):
        if shadows(earlier, alarm):
            yield _at(
                "kind",
                f"number {number} always matches first, so it could never fire; put the narrower one first",
                in_a_form=f"Alarm number {number} matches all the same events first, "
                "so this one would never apply. The narrower one must come first.",
            )
            return


def _target(target: Target) -> Iterator[Mistake]:
    if target.min_severity == "critical" and target.rules and not any(map(can_be_critical, target.rules)):
        yield _at(
            "min_severity",
            "its rules are never critical, so it could never fire; drop min_severity",
            in_a_form="None of the alerts that are ticked is ever critical, so it would be told nothing.",
        )


def shadows(earlier: Alarm, later: Alarm) -> bool:
    """Whether every event that matches the later one matches the earlier one too."""
    return (
        fold(earlier.kind) == fold(later.kind)
        and earlier.device in (None, later.device)
        and (earlier.source is None or fold(earlier.source) == fold(later.source or ""))
        and (earlier.duty.always or earlier.duty == later.duty)
    )


def warnings(site: Site) -> Iterator[str]:
    if not site.targets:
        yield "There is no [[notify]] target, so alerts reach the screen but no phone."
    elif not site.settings.url:
        yield "[site] has no url, so pushes carry no link to acknowledge them with."
    if site.tagged and (obstacle := why_labels_cannot_be_printed(site)):
        yield f"Labels cannot be printed: {obstacle}. Set url to this computer's address on the network."
    if not site.settings.deadman:
        yield "[site] has no deadman, so nothing off site will notice if this computer dies."
    yield from (caution.for_file for caution in cautions(site))
    # Last, since a large site may have hundreds of these, and they would bury the others.
    for device in site.devices:
        if not device.supervised:
            is_on_a_route = any(point.id in site.routes_through for point in site.checkpoints_on[device.id])
            unproven = "lapses and skipped rounds" if is_on_a_route else "lapses"
            yield (
                f'Device "{device.id}" is unsupervised: with no heartbeat or probe, a cut cable looks like '
                f'a missed patrol, so its {unproven} read "cannot tell".'
            )
