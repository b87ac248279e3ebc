"""The site's name, zone and address, and its first target for pushes, from what was typed."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from zoneinfo import available_timezones

from watchclock_shared.errors import Refusal
from watchclock_shared.site.model import Site, Target
from watchclock_siteedit.checkpoints import id_from_name
from watchclock_siteedit.draft import Draft
from watchclock_web.features.site_file.forms.pickers import Mistyped


def setting(site: Site, key: str) -> str:
    return str(getattr(site.settings, key) or "")


def change_setting(key: str, value: str, as_shown: str, draft: Draft) -> None:
    """Sets a key of `[site]`, unless someone else has meanwhile.

    `as_shown` is what the site file said when the form was drawn.
    """
    present = setting(draft.site, key)
    if value == present:
        return
    if as_shown != present:
        raise Refusal(f"This has meanwhile been set to “{present}”. Save again to replace that", 409)
    draft.set("site", None, key, value)


def read_zone(text: str) -> str:
    if text not in available_timezones():
        raise Mistyped("Choose a time zone from the list.")
    return text


@cache
def zone_choices() -> dict[str, list[str]]:
    """Each time zone's other names, by today's name.

    Browsers still say Asia/Calcutta for Asia/Kolkata, and Europe/Kiev for Europe/Kyiv.
    """
    names = {"UTC", *(row[2] for row in _rows("zone.tab"))}
    other_names = defaultdict(list)
    for kind, *fields in _rows("tzdata.zi"):
        if kind == "L" and fields[1] not in names:
            zone, link = fields
            other_names["UTC" if zone == "Etc/UTC" else zone].append(link)
    other_names["UTC"].append("Etc/UTC")
    return {name: other_names[name] for name in sorted(names)}


def _rows(file: str) -> list[list[str]]:
    lines = files("tzdata").joinpath("zoneinfo", file).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


@dataclass(frozen=True)
class NtfyTopic:
    server: str
    topic: str
    link: str  # it opens the Android app, which then subscribes


def ntfy_topic(target: Target) -> NtfyTopic | None:
    """How a phone subscribes to an ntfy target.

    None for another service, and for an address with a login or options, which are not to be shown.
    """
    found = re.fullmatch(r"(ntfys?)://([^/@?]+)/([\w-]+)", target.url)
    if not found:
        return None
    scheme, host, topic = found.groups()
    if scheme == "ntfys":
        return NtfyTopic(f"https://{host}", topic, f"ntfy://{host}/{topic}")
    return NtfyTopic(f"http://{host}", topic, f"ntfy://{host}/{topic}?secure=false")


def add_target(name: str, url: str, draft: Draft) -> None:
    targets = draft.site.targets
    if any(target.url == url for target in targets):
        return  # the same form, sent again
    if targets:
        raise Refusal("A push target has meanwhile been added, so this one was not", 409)
    draft.add("notify", {"id": id_from_name(name, ()), "name": name, "url": url})
