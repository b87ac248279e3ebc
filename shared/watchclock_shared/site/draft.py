"""A site file's text, with changes that leave all the rest of it as it was typed."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any

from ..errors import Refusal
from .lines import sections
from .model import Site


class Draft:
    """`site` is what the file said before any change. A table is named as in the file, like "checkpoint".

    tomlkit is handed one entry at a time. Given a whole file, it gathers all the entries of each table
    together, which moves them away from their comments.
    """

    def __init__(self, content: bytes, site: Site) -> None:
        self.site = site
        self._bom = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
        text = content.decode("utf-8-sig")
        # tomlkit ends each line that it adds with LF alone.
        self._uses_crlf = 0 < text.count("\r\n") == text.count("\n")
        self._sections = sections(text.replace("\r\n", "\n") if self._uses_crlf else text)

    def set(self, table: str, entry_id: str | None, key: str, value: object) -> None:
        """A value of None removes the key. `[site]` needs no id."""
        import tomlkit  # here, so that a service which edits nothing spends no memory on it

        index = None if table == "site" else self._index(table, entry_id)
        if with_headers := [section for section in self._sections if section.table == table]:
            section = with_headers[index or 0]
            index = None if index is None else 0
        else:
            section = self._sections[0]  # it is written inline, above the first header
        document = tomlkit.parse(section.text)
        entry: Any = document[_as_spelt(table, document)]
        if index is not None:
            entry = entry[index]
        if value is None:
            entry.pop(_as_spelt(key, entry), None)
        else:
            entry[_as_spelt(key, entry)] = value
        section.text = tomlkit.dumps(document)

    def content(self) -> bytes:
        text = "".join(section.text + section.remarks_after for section in self._sections)
        return self._bom + (text.replace("\n", "\r\n") if self._uses_crlf else text).encode()

    def _index(self, table: str, entry_id: str | None) -> int:
        field = next(name for name, field in Site.model_fields.items() if field.alias == table)
        ids = [entry.id for entry in getattr(self.site, field)]
        if entry_id not in ids:
            raise Refusal(f"That {table} is no longer in the site file, so nothing was changed", 409)
        return ids.index(entry_id)


def _as_spelt(key: str, table: Mapping[str, object]) -> str:
    """A site file's keys may be in any letter case."""
    return next((spelt for spelt in table if spelt.lower() == key), key)
