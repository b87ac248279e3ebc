"""What differs between two sites. It walks the model, so a new table or key needs nothing here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic.fields import FieldInfo

from .model import Site
from .tables import Entry, Table


@dataclass(frozen=True, slots=True)
class Difference:
    """One thing that has changed. It holds secrets, and `change_words.py` says it without them."""

    table: str  # as in the file
    entry: Table | None  # as it is now, unless it was removed; None if the whole table was reordered
    how: Literal["added", "removed", "changed", "reordered"]
    key: str = ""  # dotted, within a table of the entry's own
    field: FieldInfo | None = None
    old: Any = None
    new: Any = None

    def __repr__(self) -> str:
        return f"Difference({self.table} {self.how} {self.key})"


def differences(old: Site, new: Site) -> list[Difference]:
    found: list[Difference] = []
    for name, field in Site.model_fields.items():
        table = field.alias or name
        before = getattr(old, name)
        after = getattr(new, name)
        if isinstance(before, Table) and isinstance(after, Table):
            found += _in_keys(table, after, before, after)
        else:
            found += _in_entries(table, _listed(before), _listed(after))
    return found


def _listed(value: Table | list[Table] | None) -> list[Table]:
    return [value] if isinstance(value, Table) else value or []


def _in_entries(table: str, old: Sequence[Table], new: Sequence[Table]) -> Iterator[Difference]:
    was_at = _pair_up(old, new)
    for position, entry in enumerate(new):
        if position in was_at:
            yield from _in_keys(table, entry, old[was_at[position]], entry)
        else:
            yield Difference(table, entry, "added")
    kept = set(was_at.values())
    for position, entry in enumerate(old):
        if position not in kept:
            yield Difference(table, entry, "removed")
    order = [was_at[position] for position in sorted(was_at)]
    if order != sorted(order):
        yield Difference(table, None, "reordered")


def _pair_up(old: Sequence[Table], new: Sequence[Table]) -> dict[int, int]:
    """For each position in `new`, where that entry was in `old`. Those that are most alike pair first."""
    was_at: dict[int, int] = {}
    for likeness in (_identity, _subject):
        taken = set(was_at.values())
        free: dict[object, list[int]] = {}
        for position, entry in enumerate(old):
            if position not in taken:
                free.setdefault(likeness(entry), []).append(position)
        for position, entry in enumerate(new):
            if position not in was_at and (positions := free.get(likeness(entry))):
                was_at[position] = positions.pop(0)
    return was_at


def _identity(entry: Table) -> object:
    return entry.id if isinstance(entry, Entry) else repr(entry)


def _subject(entry: Table) -> object:
    """What makes two versions the same entry. An alarm has no id, so it is known by its events."""
    return tuple(getattr(entry, key, None) for key in ("id", "kind", "device", "source"))


def _in_keys(table: str, entry: Table, old: Table, new: Table, prefix: str = "") -> Iterator[Difference]:
    for name, field in type(new).model_fields.items():
        key = prefix + (field.alias or name)
        before = getattr(old, name)
        after = getattr(new, name)
        if isinstance(before, Table) and isinstance(after, Table) and field.repr:
            yield from _in_keys(table, entry, before, after, f"{key}.")
        elif before != after:
            yield Difference(table, entry, "changed", key, field, before, after)
