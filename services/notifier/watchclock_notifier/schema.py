"""The notifier's table. Each `Kind` of entry says what the shape of its JSON is."""

from pathlib import Path

from watchclock_shared.storage.database import Schema

_TABLE = (
    "CREATE TABLE entries ( kind TEXT NOT NULL, id TEXT NOT NULL, data TEXT NOT NULL,"
    " PRIMARY KEY (kind, id) ) WITHOUT ROWID"
)

SCHEMA = Schema("deliveries.db", lambda: [_TABLE], Path(__file__).with_name("migrations"))
