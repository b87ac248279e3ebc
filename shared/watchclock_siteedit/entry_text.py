"""Sets and removes keys in the text of one entry, and leaves its other lines alone."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, cast

from watchclock_shared.errors import Refusal
from watchclock_shared.site.lines import statements

Names = tuple[str, ...]
"""The way to a value from the top of the file, such as `("device", "map", "kind")`."""
_NAMES_IN_ANY_CASE = 3
"""Any deeper name is a device's own word, as in `device.map.kinds`, and its letter case matters."""

_VALUE = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[\w:.+-]+)"""
_LINE = re.compile(rf"(?P<indent>[ \t]*)(?:(?P<value>{_VALUE})[ \t]*,?)?(?P<rest>[ \t]*(?:#.*)?\r?\n)")
_OPENING = re.compile(r"[^#\[]*=[ \t]*\[[ \t]*(#.*)?\r?\n")


@dataclass(eq=False)
class _Line:
    """A header, or a key with all of its value."""

    names: Names
    header: Names  # of the table that it is written under, or its own
    text: str
    remarks: str = ""  # the comments and empty lines before it

    @property
    def is_header(self) -> bool:
        return self.names == self.header


class EntryText:
    """Sets and removes keys in the text of one entry. tomlkit is handed one key at a time.

    Given more, it moves keys and tables away from their comments.
    """

    def __init__(self, text: str) -> None:
        self._lines: list[_Line] = []
        self._last_remarks = ""
        typed = re.split(r"(?<=\n)", text)
        header: Names = ()
        done = 0
        for statement in statements(text):
            if statement.is_header:
                header = statement.names
            line = _Line(
                names=header if statement.is_header else (*header, *statement.names),
                header=header,
                text="".join(typed[statement.line - 1 : statement.last_line]),
                remarks="".join(typed[done : statement.line - 1]),
            )
            self._lines.append(line)
            done = statement.last_line
        self._last_remarks = "".join(typed[done:])

    def text(self) -> str:
        return "".join(line.remarks + line.text for line in self._lines) + self._last_remarks

    def set(self, names: Names, value: object) -> None:
        """Sets a key, or removes it if the value is None.

        A mapping takes the place of the whole table of that name.
        """
        names = self._as_spelt(names)
        within = [line for line in self._lines if _starts_with(line.names, names)]
        keys = (line for line in self._lines if not line.is_header)
        holder = next((line for line in keys if _starts_with(names, line.names)), None)
        if holder and (value is not None or holder.names != names):
            _change(holder, names, value)
        elif within and isinstance(value, Mapping):
            present = [line.names[len(names)] for line in within if line.names != names]
            for name, each in _replacing(present, value, len(names)).items():
                self.set((*names, name), each)
        else:
            for line in within:
                self._remove(line)
            if value is not None:
                self._add(names, value)

    def _as_spelt(self, names: Names) -> Names:
        spelt: Names = ()
        for depth, name in enumerate(names):
            below = [line.names for line in self._lines if _starts_with(line.names, spelt)]
            present = [each[depth] for each in below if len(each) > depth]
            spelt = (*spelt, _spelling_of(name, present, depth))
        return spelt

    def _remove(self, line: _Line) -> None:
        index = self._lines.index(line)
        del self._lines[index]
        if line.is_header and not line.remarks.strip():
            return
        if index < len(self._lines):
            self._lines[index].remarks = line.remarks + self._lines[index].remarks
        else:
            self._last_remarks = line.remarks + self._last_remarks

    def _add(self, names: Names, value: object) -> None:
        table = names[:2]
        is_a_table = len(names) > 2 or isinstance(value, Mapping)
        if is_a_table and not any(_starts_with(line.names, table) for line in self._lines):
            self._lines.append(_Line(table, table, f"[{spell_key(*table)}]\n"))
            self.set(names, value)
            return
        headers = [line.header for line in self._lines if _starts_with(names, line.header)]
        header = max(headers, key=len)
        last = max(index for index, line in enumerate(self._lines) if line.header == header)
        text = f"{spell_key(*names[len(header) :])} = {spell_value(value)}\n"
        self._lines.insert(last + 1, _Line(names, header, text))


def _change(line: _Line, names: Names, value: object) -> None:
    import tomlkit  # here, so that a service which edits nothing spends no memory on it

    document = tomlkit.parse(line.text)
    _put(document, names, len(line.header), value)
    changed = tomlkit.dumps(document)
    if changed != line.text and line.names == names and isinstance(value, list):
        changed = with_values(line.text, value) or changed
    line.text = changed


def _put(table: Any, names: Names, depth: int, value: object) -> None:
    """Puts a value into a table. `table` is tomlkit's, and is where the first `depth` names lead."""
    import tomlkit

    name = _spelling_of(names[depth], table, depth)
    is_last = depth == len(names) - 1
    if value is None and (is_last or name not in table):
        table.pop(name, None)
    elif not is_last:
        if name not in table:
            table[name] = tomlkit.inline_table()
        _put(table[name], names, depth + 1, value)
    elif isinstance(value, Mapping) and isinstance(table.get(name), Mapping):
        for inner, each in _replacing(table[name], value, depth + 1).items():
            _put(table[name], (*names, inner), depth + 1, each)
    elif name not in table or not _is_same(table.unwrap()[name], value):
        table[name] = tomlkit.value(_in_the_style_of(table.get(name), value))


def _in_the_style_of(present: Any, value: object) -> str:
    """A value as TOML. Single quotes stay, if they can hold the new text."""
    had_single_quotes = isinstance(present, str) and cast(Any, present).as_string().startswith("'")
    if had_single_quotes and isinstance(value, str) and value.isprintable() and "'" not in value:
        return f"'{value}'"
    return spell_value(value)


def _is_same(present: object, value: object) -> bool:
    """A form hands back every key, and one that it did not change must keep its quotes and comments."""
    return spell_value(present) == spell_value(value)


def _replacing(present: Iterable[str], values: Mapping[str, object], depth: int) -> dict[str, object]:
    """What to set so that a table holds just `values`. Removals come last, so it is never left empty."""
    present = list(present)
    wanted = {_spelling_of(name, present, depth): value for name, value in values.items()}
    return wanted | {name: None for name in present if name not in wanted}


def _spelling_of(name: str, present: Iterable[str], depth: int) -> str:
    if depth >= _NAMES_IN_ANY_CASE:
        return name
    return next((spelt for spelt in present if spelt.lower() == name.lower()), name)


def _starts_with(names: Names, start: Names) -> bool:
    return names[: len(start)] == start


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
    """Text as a TOML string.

    JSON's escapes are all TOML 1.0's too. tomlkit's own include one of TOML 1.1, which tomllib refuses.
    """
    if re.search("[\ud800-\udfff]", text):
        raise Refusal("That text has a broken character in it, so nothing was changed; type it again")
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def with_values(text: str, values: Sequence[object]) -> str | None:
    """A key's list with new values, each beside the comments that it had.

    `text` is a key and its list. The answer is None unless that has one value on each line.
    """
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
