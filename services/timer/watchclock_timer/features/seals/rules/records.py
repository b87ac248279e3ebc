"""A seal's record in its canonical form, its fingerprint, and how the ledger's rows differ from it.

A record is lines of UTF-8. The first is a JSON object that says which seal it is. Each other is a table's
name, a space, and one row as a JSON object without its nulls. Those lines are sorted.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from watchclock_shared.features.seals.messages import Seal

Row = dict[str, Any]
Lines = Counter[str]
"""Rows as a record has them. A count is negative for a row that has gone."""


@dataclass(frozen=True)
class Sealed:
    """What the seals know of one table."""

    noun: str
    dated_by: str
    """The column whose time says which day a row is sealed with."""
    key: tuple[str, ...]
    """The columns by which a row that has changed is known for the same."""


SEALED = {
    "visits": Sealed("visit", "at", ("checkpoint", "event")),
    "rounds": Sealed("round", "opens", ("route", "opens", "number")),
    "lapses": Sealed("lapse", "due_at", ("checkpoint", "start")),
    "verdicts": Sealed("verdict", "at", ("about", "at")),
    "excuses": Sealed("excuse", "start", ("number",)),
    "reasons": Sealed("reason", "start", ("number",)),
    "mutes": Sealed("mute", "start", ("checkpoint", "start")),
    "stretches": Sealed("outage", "start", ("device", "source", "cause", "start")),
    "shifts": Sealed("shift", "start", ("number",)),
    "entries": Sealed("entry", "happened_at", ("number",)),
    "amendments": Sealed("amendment", "at", ("number",)),
}


class RowChange(NamedTuple):
    """One row, before and after. A new row has no `before`, and one that has gone has no `after`."""

    table: str
    before: Row | None
    after: Row | None

    @property
    def row(self) -> Row:
        return self.after or self.before or {}

    @property
    def key(self) -> tuple[object, ...]:
        return _key(self.table, self.row)

    @property
    def belongs_at(self) -> int:
        return dated(self.table, self.row)

    @property
    def columns(self) -> list[str]:
        """Those whose values differ."""
        before, after = self.before or {}, self.after or {}
        return sorted(name for name in before | after if before.get(name) != after.get(name))


def heading(seal: Seal, covers_from: int) -> str:
    """A record's first line. It has all that is shown of the seal, so that none of it can change unseen."""
    return _canonical(
        {
            "format": 1,
            "number": seal.number,
            "kind": seal.kind,
            "from": seal.start,
            "to": seal.end,
            "covers_from": covers_from,
            "sealed_at": seal.sealed_at,
            "lost_from": seal.lost_from,
            "lost_to": seal.lost_to,
        }
    )


def record_of(first_line: str, lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in [first_line, *sorted(lines)]).encode()


def lines_in(record: bytes) -> tuple[str, list[str]]:
    """A record's heading and its rows."""
    first_line, *lines, _ = record.decode().split("\n")
    return first_line, lines


def fingerprint_of(record: bytes, previous: str) -> str:
    """The SHA-256 of a record followed by the fingerprint before, in hexadecimal. The first has none."""
    return hashlib.sha256(record + previous.encode()).hexdigest()


def line_of(table: str, row: Row) -> str:
    return f"{table} {_canonical(row)}"


def row_in(line: str) -> tuple[str, Row]:
    table, _, row = line.partition(" ")
    return table, json.loads(row)


def dated(table: str, row: Row) -> int:
    return int(row[SEALED[table].dated_by])


def changes_in(surplus: Mapping[str, int]) -> Iterator[RowChange]:
    """Pairs the rows that have come with those that have gone. Two spellings of one row are no change."""
    net: Lines = Counter()
    for line, count in surplus.items():
        if count:
            net[line_of(*row_in(line))] += count
    sides: dict[tuple[object, ...], tuple[list[Row], list[Row]]] = {}
    for line, count in net.items():
        table, row = row_in(line)
        gone, come = sides.setdefault(_key(table, row), ([], []))
        (come if count > 0 else gone).extend([row] * abs(count))
    for key, (gone, come) in sides.items():
        yield from (RowChange(str(key[0]), *pair) for pair in zip_longest(gone, come))


def in_force(chain: Iterable[tuple[Seal, int]]) -> list[Seal]:
    """The seals that the ledger must agree with. Each comes with the time that it covers from.

    That leaves out breaks, and the seals that a later break says were made under a wrong clock.
    """
    standing: list[Seal] = []
    for seal, covers_from in chain:
        if seal.kind == "clock":
            standing = [each for each in standing if each.end <= covers_from]
        elif seal.kind != "restore":
            standing.append(seal)
    return standing


def _key(table: str, row: Row) -> tuple[object, ...]:
    return (table, *map(row.get, SEALED[table].key))


def _canonical(row: Row) -> str:
    known = {name: value for name, value in row.items() if value is not None}
    return json.dumps(known, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
