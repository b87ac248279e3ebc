"""The first target for pushes, and how a phone subscribes to it."""

import re
from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.site.model import Target
from watchclock_siteedit.draft import Draft
from watchclock_siteedit.ids import id_from_name


@dataclass(frozen=True)
class NtfyTopic:
    server: str
    topic: str
    link: str  # it opens the Android app, which then subscribes


def ntfy_topic(target: Target) -> NtfyTopic | None:
    """None for another service, and for an address with a login or options, which are not to be shown."""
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
        raise Refusal("A phone has meanwhile been added, so this one was not", 409)
    draft.add("notify", {"id": id_from_name(name, ()), "name": name, "url": url})
