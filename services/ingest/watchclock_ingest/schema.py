"""The spool's tables. `spool` has one row."""

from pathlib import Path

from watchclock_shared.storage.database import Schema

_TABLES = [
    "CREATE TABLE records ( number INTEGER NOT NULL, epoch TEXT NOT NULL, body TEXT NOT NULL,"
    " PRIMARY KEY (number) )",
    "CREATE TABLE spool ( id INTEGER NOT NULL, alive_at INTEGER NOT NULL, confirmed_epoch TEXT NOT NULL,"
    " confirmed_number INTEGER NOT NULL, PRIMARY KEY (id) )",
]

SCHEMA = Schema("spool.db", lambda: _TABLES, Path(__file__).with_name("migrations"))
