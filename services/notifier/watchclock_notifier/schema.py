"""The notifier's table."""

from pathlib import Path

from sqlalchemy import Column, MetaData, Table, Text

from watchclock_shared.storage.database import Schema

metadata = MetaData()
SCHEMA = Schema("deliveries.db", metadata, Path(__file__).with_name("migrations"))
# `Store` in `store.py` lists each kind, with the shape of its JSON.
entries = Table(
    "entries",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("data", Text, nullable=False),
    sqlite_with_rowid=False,
)
