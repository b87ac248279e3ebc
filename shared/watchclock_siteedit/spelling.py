"""Writes keys and values as TOML, each on one line."""

import json
import re
from collections.abc import Mapping
from datetime import date

from watchclock_shared.errors import Refusal


def spell_key(*names: str) -> str:
    return ".".join(name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name) for name in names)


def spell_value(value: object) -> str:
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, bool | int | float):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spell_value, value))}]"
    if isinstance(value, Mapping):
        pairs = [f"{spell_key(key)} = {spell_value(each)}" for key, each in value.items() if each is not None]
        return f"{{{', '.join(pairs)}}}"
    raise TypeError(f"A site file cannot hold a {type(value).__name__}")


def _quoted(text: str) -> str:
    """JSON's escapes are all TOML 1.0's too. tomlkit's own include one of TOML 1.1, which tomllib refuses."""
    if re.search("[\ud800-\udfff]", text):
        raise Refusal("That text has a broken character in it, so nothing was changed; type it again")
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
