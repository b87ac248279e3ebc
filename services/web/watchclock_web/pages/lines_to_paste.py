"""The lines that would make a checkpoint of a source, for a site file that must be edited by hand."""

import json
import re
from collections.abc import Collection

from watchclock_shared.features.devices.messages import Source
from watchclock_siteedit.ids import first_free

from .source_defaults import defaults_for

_LONGEST_STEM = 58  # leaves room in an id for a number after it


def lines_to_paste(source: Source, checkpoint_id: str, has_routes: bool) -> str | None:
    """None if nothing that it has sent could be a visit."""
    defaults = defaults_for(source)
    if defaults is None:
        return None
    lines = [
        "[[checkpoint]]",
        f"# {defaults.counts}",
        f'id = "{checkpoint_id}"',
        f"name = {_quoted(source.source)}",
        f'device = "{source.device}"',
        f"source = {_quoted(source.source)}",
    ]
    if defaults.is_post:
        lines.append('rule = "post"')
    if defaults.kind:
        lines.append(f"kinds = [{_quoted(defaults.kind)}]")
    if has_routes and not defaults.is_post:
        # The lines keep their threshold, since without one they are a mistake until a route lists the id.
        lines.append("# To have it only on a round, add its id to a [[route]] and delete the next line.")
    lines.append(f'threshold = "{defaults.threshold}"')
    return "\n".join(lines)


def unused_id(source: Source, taken: Collection[str]) -> str:
    words = re.findall("[a-z0-9]+", f"{source.device} {source.source}".lower())
    stem = "-".join(words)[:_LONGEST_STEM]
    return first_free(stem, taken)


def _quoted(text: str) -> str:
    """A JSON string is also a TOML one, once the delete character is escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
