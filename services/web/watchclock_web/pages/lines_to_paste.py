"""The lines of the site file that would make a checkpoint of a source that a device has reported."""

import json
import re
from collections.abc import Collection

from watchclock_shared.messages.queries import Source
from watchclock_shared.vendor_kinds import ACCESS_DENIED
from watchclock_shared.vocabulary import ALARM_KINDS, KINDS, fold

# A checkpoint would turn these into visits, and then they would raise no alarm.
_NEVER_VISITS = ("fall", "fire", "panic", "tamper", "video_loss", "gas", "carbon_monoxide", "water_leak")
# What a door says of itself, or of a badge that it refused. Nobody in particular need have been there.
_DOOR_EVENT = re.compile(rf"{ACCESS_DENIED}|accesscontrol|door(?!_?bell)")
_POST = 'rule = "post"'
_LONGEST_STEM = 58  # leaves room in an id for a number after it


def kinds_sent(source: Source) -> list[str]:
    """In the order in which each first came. A source stored by an older release knows only its last."""
    return list(dict.fromkeys([*source.kinds, source.kind]))


def lines_to_paste(source: Source, checkpoint_id: str, has_routes: bool) -> str | None:
    """None if nothing that it has sent could be a visit."""
    rule_lines = _rule_lines(kinds_sent(source))
    if not rule_lines:
        return None
    lines = [
        "[[checkpoint]]",
        f'id = "{checkpoint_id}"',
        f"name = {_quoted(source.source)}",
        f'device = "{source.device}"',
        f"source = {_quoted(source.source)}",
        *rule_lines,
    ]
    if has_routes and _POST not in rule_lines:
        # The lines keep their threshold, since without one they are a mistake until a route lists the id.
        lines.insert(-1, "# To have it only on a round, add its id to a [[route]] and delete the next line.")
    return "\n".join(lines)


def unused_id(source: Source, taken: Collection[str]) -> str:
    words = re.findall("[a-z0-9]+", f"{source.device} {source.source}".lower())
    stem = "-".join(words)[:_LONGEST_STEM]
    candidate = stem
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{stem}-{number}"
    return candidate


def _rule_lines(kinds: list[str]) -> list[str]:
    """They count the best proof of a person that the source has given, whatever it sent last."""
    if "input" in kinds or "access" in kinds:
        return ['threshold = "60m"']
    if "person" in kinds:
        return [_POST, 'threshold = "10m"']
    if any(_DOOR_EVENT.search(fold(kind)) for kind in kinds):
        return ["# A badge or a press will count. The door's own events will not.", 'threshold = "60m"']
    possible = [kind for kind in kinds if kind not in _NEVER_VISITS]
    if not possible:
        return []
    # One of ours before a brand's own, and one that is only logged before one that is an alarm.
    kind = min(possible, key=lambda each: (each not in KINDS, each in ALARM_KINDS))
    note = (
        "these will be visits, and no longer alarms"
        if kind in ALARM_KINDS
        else "whoever or whatever causes it"
    )
    return [f"kinds = [{_quoted(kind)}]  # {note}", 'threshold = "60m"']


def _quoted(text: str) -> str:
    """A JSON string is also a TOML one, once the delete character is escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
