"""The Setup page's list of what is still unsafe, each with the way to mend it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.phones.tags import fault_for_phones, why_labels_cannot_be_printed
from watchclock_shared.site.cautions import Caution, cautions
from watchclock_shared.site.model import Site
from watchclock_shared.text.counts import say_some
from watchclock_web.core.access.doors import door

_SITE_FORM = "/setup/edit/site"
_NAMED = 3  # of a longer list, the rest are only counted
_UTC = {"UTC", "UCT", "GMT", "Universal", "Zulu"}
_TO_SWITCH_ON = {
    "zigbee2mqtt": "Switch on availability in Zigbee2MQTT's settings, and check each source's name.",
    "frigate": "Let this login read Frigate's stats topic, and walk through each zone once.",
    "unifi": "In Protect's Alarm Manager, send Device disconnected and Device connected to this device's "
    "address, and then restart each camera once.",
}
_SENDER_IS_OFFLINE = "One of its senders is offline; have it publish online when it connects."


@dataclass(frozen=True)
class Unsafe:
    words: str
    button: str
    path: str


def still_unsafe(
    site: Site, examples: list[Checkpoint], visited: Collection[str], devices: Iterable[DeviceView]
) -> Iterator[Unsafe]:
    """What concerns the whole site comes first, since there may be hundreds of cautions."""
    if not (site.targets or site.control_rooms):
        words = "There is no target, so alerts reach the screen but no phone."
        yield Unsafe(words, "Add a target", "/setup/edit/notify/new")
    yield from _supervision(site)
    yield from _hubs(site, devices)
    yield from _address(site)
    if not (site.settings.deadman or site.control_rooms):
        words = "There is no deadman, so nothing off site will notice if this computer dies."
        yield Unsafe(words, "Set a deadman", _SITE_FORM)
    if examples:
        names = ", ".join(point.label for point in examples)
        words = f"Nobody has checked in at the example points, so their alerts mean nothing: {names}."
        yield Unsafe(words, "Remove them", "/start/examples")
    for caution in cautions(site):
        if not (caution.is_a_guess and caution.entry_id in visited):
            yield Unsafe(caution.for_page, "Change", _form_for(caution))


def is_in_utc(site: Site) -> bool:
    """Whether the site's zone is UTC.

    Only the browser knows whether that is wrong, so setup.js has the last word.
    """
    return site.zone.key.removeprefix("Etc/") in _UTC


def _supervision(site: Site) -> Iterator[Unsafe]:
    names = [device.label for device in site.devices if not device.supervised]
    if not names:
        return
    if len(names) == 1:
        subject = f"{names[0]} is"
    elif len(names) <= _NAMED:
        subject = f"{', '.join(names[:-1])} and {names[-1]} are"
    else:
        subject = f"{len(names):,} devices are"
    unproven = "lapses and skipped rounds" if site.routes else "lapses"
    yield Unsafe(
        f"{subject} unsupervised: a cut cable looks like a missed patrol, so {unproven} read “cannot tell”.",
        "Supervise",
        "/setup/supervision",
    )


def _hubs(site: Site, devices: Iterable[DeviceView]) -> Iterator[Unsafe]:
    for device in devices:
        if names := [site.checkpoint[each].label for each in device.unvouched if each in site.checkpoint]:
            yield Unsafe(
                f"{device.name} does not say whether the camera or button works at "
                f"{say_some(names, _NAMED)}, so a miss there reads “cannot tell”. "
                + _TO_SWITCH_ON.get(device.format, _SENDER_IS_OFFLINE),
                "See the device",
                f"/setup?device={device.id}",
            )


def _address(site: Site) -> Iterator[Unsafe]:
    obstacle = why_labels_cannot_be_printed(site, called="it")
    if not obstacle:
        # Whoever comes through the tunnel may have no network of the site's own to give.
        if (
            site.tunnel_address
            and site.uses_phones
            and fault_for_phones(site.settings.url or "")
            and not door()
        ):
            words = "This PC's own address is not set, so no panic gets through while the internet is down."
            yield Unsafe(words, "Set the address", "/start/address")
        return
    labels = ", and labels cannot be printed" if site.tagged else ""
    if site.address:
        words = f"The address for phones is not fit for use{labels}: {obstacle}."
    else:
        words = f"There is no address for phones, so pushes carry no link to acknowledge them with{labels}."
    yield Unsafe(words, "Set the address", "/start/address")


def _form_for(caution: Caution) -> str:
    if caution.entry_id:
        return f"/setup/edit/{caution.table}/entry/{quote(caution.entry_id)}"
    return f"/setup/edit/{caution.table}"
