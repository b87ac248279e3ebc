"""Changes a list that was typed over several lines, and keeps each value's line and comments."""

import re
import tomllib
from collections.abc import Sequence

from .spelling import spell_value

_VALUE = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[\w:.+-]+)"""
_LINE = re.compile(rf"(?P<indent>[ \t]*)(?:(?P<value>{_VALUE})[ \t]*,?)?(?P<rest>[ \t]*(?:#.*)?\r?\n)")
_OPENING = re.compile(r"[^#\[]*=[ \t]*\[[ \t]*(#.*)?\r?\n")


def with_values(text: str, values: Sequence[object]) -> str | None:
    """`text` is a key and its list. The answer is None unless that has one value on each line."""
    opening, *others = re.findall(r"[^\n]*\n", text) or [""]
    if not _OPENING.fullmatch(opening) or not others or not others[-1].lstrip().startswith("]"):
        return None
    typed: dict[str, str] = {}
    above = ""  # comments on lines of their own, which go with the next value
    indent = "  "
    for line in others[:-1]:
        parts = _LINE.fullmatch(line)
        if parts is None:
            return None
        if not parts["value"]:
            above += line
            continue
        indent = parts["indent"]
        value = tomllib.loads(f"value = {parts['value']}")["value"]
        typed[spell_value(value)] = f"{above}{indent}{parts['value']},{parts['rest']}"
        above = ""
    lines = [typed.pop(spelt, f"{indent}{spelt},\n") for spelt in map(spell_value, values)]
    return "".join([opening, *lines, above, others[-1]])
