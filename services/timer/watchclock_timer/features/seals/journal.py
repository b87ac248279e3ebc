"""Reads the rows that are sealed, and notes each change that the timer makes to one.

Temporary triggers do the noting. They exist only on the timer's own connection, so no code can forget to
note a change, and a change that any other program makes is not noted.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from sqlalchemy import Column, Integer, Table, Text, delete, select, text

from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.ledger.store import Horizons, Store, metadata

from .rules.records import SEALED, Lines

# The changes of the last few seconds, which have yet to become amendments.
JOURNAL = Table(
    "journal",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("sign", Integer, nullable=False),  # 1 for a row that has come, and -1 for one that has gone
    Column("line", Text, nullable=False),
)
_SIDES = {"INSERT": {"NEW": 1}, "DELETE": {"OLD": -1}, "UPDATE": {"OLD": -1, "NEW": 1}}
_PHOTOGRAPHS = """(SELECT group_concat(position || ':' || sha256(jpeg), ' ') FROM (
    SELECT position, CAST(jpeg AS BLOB) AS jpeg FROM entry_photos WHERE entry = {row}.number ORDER BY position
))"""
# Not every visit is indexed by its time alone, so this hops along the key from each checkpoint to the next.
_AT_ANY_CHECKPOINT = """AND checkpoint IN (
    WITH RECURSIVE hops(name) AS (
        SELECT min(checkpoint) FROM visits
        UNION ALL
        SELECT (SELECT min(checkpoint) FROM visits WHERE checkpoint > name) FROM hops WHERE name NOT NULL
    ) SELECT name FROM hops
)"""


@cache
def _line_of(table: str, row: str) -> str:
    """The SQL for a row's line in a record. Patching an empty object is how SQLite drops nulls."""
    values = {name: f'{row}."{name}"' for name in metadata.tables[table].columns.keys()}  # noqa: SIM118
    if table == "entries":
        values["photographs"] = _PHOTOGRAPHS.format(row=row)
    pairs = ", ".join(f"'{name}', {value}" for name, value in sorted(values.items()))
    return f"'{table} ' || json_patch('{{}}', json_object({pairs}))"


class Journal(Store):
    table = JOURNAL
    _knows_digests = False

    def lines_during(self, table: str, period: Span) -> list[str]:
        """One table's rows of that time, as a record has them."""
        self._teach_digests()
        start, end = period
        dated = f'"{SEALED[table].dated_by}" BETWEEN :start AND :last'
        query = f"SELECT {_line_of(table, table)} FROM {table} WHERE {dated} "
        query += _AT_ANY_CHECKPOINT if table == "visits" else ""
        return list(self._ledger.read_across(text(query).bindparams(start=start, last=end - 1)).scalars())

    def listen(self, is_noted: Callable[[int], bool]) -> None:
        """Has SQLite ask that function whether to note a change to a sealed row of some time."""
        self._teach_digests()
        self._ledger.driver.create_function("is_noted", 1, is_noted)
        self._execute(text("PRAGMA recursive_triggers = ON"))  # or a row that is replaced would go unnoted

    def watch_until(self, sealed_until: int) -> None:
        """Notes changes to the rows from before that time. A later row costs SQLite one comparison."""
        self._ledger.flush()
        driver = self._ledger.driver
        for table, sealed in SEALED.items():
            for event, sides in _SIDES.items():
                name = f"note_{event.lower()}_{table}"
                driver.execute(f"DROP TRIGGER IF EXISTS temp.{name}")
                if not sealed_until:
                    continue
                times = {row: f'{row}."{sealed.dated_by}"' for row in sides}
                notes = (
                    f"INSERT INTO journal (sign, line) SELECT {sign}, {_line_of(table, row)} "
                    f"WHERE {times[row]} < {sealed_until} AND is_noted({times[row]});"
                    for row, sign in sides.items()
                )
                when = " OR ".join(f"{time} < {sealed_until}" for time in times.values())
                trigger = f"{name} AFTER {event} ON {table} WHEN {when}"
                driver.execute(f"CREATE TEMP TRIGGER {trigger} BEGIN {' '.join(notes)} END")

    def waiting(self) -> Lines:
        net: Lines = Counter()
        for sign, line in self._ledger.read_across(
            select(JOURNAL.c.sign, JOURNAL.c.line).order_by(JOURNAL.c.number)
        ):
            net[line] += sign
        return net

    def is_empty(self) -> bool:
        return self._ledger.read_across(select(JOURNAL.c.number).limit(1)).first() is None

    def clear(self) -> None:
        self._execute(delete(JOURNAL))

    def redate(self, correction: ClockCorrection) -> None:
        """Moves nothing, since it says what rows were."""

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return iter(())

    def _teach_digests(self) -> None:
        if not self._knows_digests:
            self._ledger.driver.create_function("sha256", 1, lambda blob: hashlib.sha256(blob).hexdigest())
            self._knows_digests = True
