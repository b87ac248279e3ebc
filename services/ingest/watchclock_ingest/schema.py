"""The spool's tables."""

from pathlib import Path

from sqlalchemy import Column, Integer, MetaData, Table, Text

from watchclock_shared.storage.database import Schema

metadata = MetaData()
SCHEMA = Schema("spool.db", metadata, Path(__file__).with_name("migrations"))
records = Table(
    "records",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("epoch", Text, nullable=False),
    Column("body", Text, nullable=False),
)
# One row.
spool = Table(
    "spool",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("alive_at", Integer, nullable=False),
    Column("confirmed_epoch", Text, nullable=False),
    Column("confirmed_number", Integer, nullable=False),
)
