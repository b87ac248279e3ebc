"""A site file's text, with changes that leave all the rest of it as it was typed."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from pathlib import Path

from watchclock_shared.errors import Refusal
from watchclock_shared.site.load import parse_site
from watchclock_shared.site.model import Site

from .blocks import Block, cut_up, join_up
from .entry_text import EntryText, spell_key, spell_value

Which = str | int | None
"""An entry's id, or its position in its table from 0 as the draft is now. `[site]` needs neither."""
_FIELDS = {field.alias or name: name for name, field in Site.model_fields.items()}
_SINGLE = ("site", "tunnels")


class Draft:
    """A site file's text, with changes that leave all the rest of it as it was typed.

    `site` is what the file said before any change. A table is named as in the file, like "checkpoint". A
    value is text, a number, a truth value, a date, or a list or mapping of those. None removes its key.
    Nothing is checked here: `SiteFile` refuses a draft that has a mistake.
    """

    def __init__(self, content: bytes, site: Site) -> None:
        self.site = site
        self._read(content, site)

    def set(self, table: str, which: Which, key: str, value: object) -> None:
        """Sets one key of an entry. It may be dotted, as "map.kind" is."""
        self.update(table, which, {key: value})

    def update(self, table: str, which: Which, values: Mapping[str, object]) -> None:
        """Sets several keys of an entry. Those that it does not name stay as they are."""
        entry = self._entry(table, which)
        self._write(table, entry, values)

    def add(self, table: str, values: Mapping[str, object]) -> None:
        """Adds an entry after the last of its table, or else at the end of the file."""
        if table == "site" or table not in _FIELDS:
            raise ValueError(f"A site file has no [[{table}]]")
        layout = self._layout
        entries = layout.entries.setdefault(table, [])
        if entries:
            self._gather(entries[-1])
        if opening := layout.list_openings.get(table):
            entry = Block(table, above="\n  ", body="{}", below=",", is_inline=True, has_comma=True)
        else:
            name = spell_key(layout.spellings.get(table, table))
            entry = Block(table, gap="\n", body=f"[{name}]\n" if table in _SINGLE else f"[[{name}]]\n")
        if entry.is_inline and not any("." in key for key in values):
            entry.body = spell_value(values)
            self._note_id(table, entry, values)
        else:
            self._write(table, entry, values)
        before = entries[-1] if entries else opening or layout.blocks[-1]
        layout.blocks.insert(layout.blocks.index(before) + 1, entry)
        entries.append(entry)

    def remove(self, table: str, which: str | int) -> None:
        """The comments that touch the entry go with it. Those beyond an empty line stay."""
        entry = self._entry(table, which)
        self._layout.entries[table].remove(entry)
        self._forget_id(entry)
        blocks = self._layout.blocks
        index = blocks.index(entry)
        del blocks[index]
        if index < len(blocks) and entry.gap.strip():
            blocks[index].gap = entry.gap + blocks[index].gap

    def move(self, table: str, which: str | int, by: int) -> None:
        """Moves an entry with its comments, up its table if `by` is negative. It stops at either end."""
        entries = self._layout.entries.get(table, [])
        blocks = self._layout.blocks
        position = entries.index(self._entry(table, which))
        goal = min(max(position + by, 0), len(entries) - 1)
        step = 1 if goal > position else -1
        for here in range(position, goal, step):
            moving = entries[here]
            other = entries[here + step]
            self._gather(other)
            first, second = blocks.index(moving), blocks.index(other)
            blocks[first], blocks[second] = other, moving
            entries[here], entries[here + step] = other, moving
            moving.gap, other.gap = other.gap, moving.gap

    def replace(self, content: bytes) -> None:
        """All of it. Content with a mistake is refused at once, since it could not be changed further."""
        self._read(content, parse_site(content, Path("site.toml"), Site))

    def content(self) -> bytes:
        text = join_up(self._layout.blocks)
        if not self._ends_its_last_line:
            text = text.removesuffix("\n").removesuffix("\r")
        return self._bom + (text.replace("\n", "\r\n") if self._uses_crlf else text).encode()

    def _read(self, content: bytes, site: Site) -> None:
        self._bom = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
        text = content.decode("utf-8-sig")
        self._uses_crlf = 0 < text.count("\r\n") == text.count("\n")
        if self._uses_crlf:
            text = text.replace("\r\n", "\n")
        self._ends_its_last_line = text.endswith("\n")
        self._layout = cut_up(text if self._ends_its_last_line else text + "\n")
        self._by_id: dict[tuple[str, str], Block] = {}
        self._ids: dict[Block, tuple[str, str]] = {}
        for table, entries in self._layout.entries.items():
            if table not in _SINGLE:
                for entry, parsed in zip(entries, getattr(site, _FIELDS[table]), strict=True):
                    self._note_id(table, entry, vars(parsed))

    def _entry(self, table: str, which: Which) -> Block:
        entries = self._layout.entries.get(table, [])
        entry: Block | None
        if table in _SINGLE:
            entry = entries[0]
        elif isinstance(which, int):
            entry = entries[which] if 0 <= which < len(entries) else None
        else:
            entry = self._by_id.get((table, _as_id(which)))
        if entry is None:
            raise Refusal(f"That {table} is no longer in the site file, so nothing was changed", 409)
        self._gather(entry)
        return entry

    def _gather(self, entry: Block) -> None:
        """Puts an entry into one piece, since TOML lets a part of it come after another table."""
        for stray in entry.strays:
            self._layout.blocks.remove(stray)
            entry.body += entry.below + stray.gap + stray.above + stray.body
            entry.below = stray.below
        entry.strays = []

    def _write(self, table: str, entry: Block, values: Mapping[str, object]) -> None:
        opening = f"{table} = " if entry.is_inline else ""
        text = EntryText(opening + entry.body)
        for key, value in values.items():
            text.set((table, *key.split(".", 2)), value)
        entry.body = text.text().removeprefix(opening)
        self._note_id(table, entry, values)

    def _note_id(self, table: str, entry: Block, values: Mapping[str, object]) -> None:
        for key, value in values.items():
            if key.lower() == "id":
                self._forget_id(entry)
                self._ids[entry] = (table, _as_id(value))
                self._by_id[table, _as_id(value)] = entry

    def _forget_id(self, entry: Block) -> None:
        if (known := self._ids.pop(entry, None)) and self._by_id.get(known) is entry:
            del self._by_id[known]


def _as_id(value: object) -> str:
    return str(value).strip().lower()
