"""The web service's tables."""

from pathlib import Path

from sqlalchemy import Boolean, Column, Integer, MetaData, Table, Text, text

from watchclock_shared.storage.alchemy import schema_of

metadata = MetaData()
SCHEMA = schema_of("users.db", metadata, Path(__file__).with_name("migrations"))
users = Table(
    "users",
    metadata,
    Column("login", Text, primary_key=True),  # the name, folded, so that letter case does not matter
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("password_hash", Text, nullable=False),
    # The ledger refers to people by this. It is random, since a counter would give the same ids out
    # again if this file were lost or restored alone. SQLite makes it, so that people get one even
    # from a web service of the release before, still running after `watchclock user` has upgraded the file.
    Column("id", Text, nullable=False, unique=True, server_default=text("(lower(hex(randomblob(12))))")),
    Column("is_shared", Boolean, nullable=False, server_default=text("0")),
)
# Those who have been removed, so that an id in the ledger always leads to someone.
former_users = Table(
    "former_users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("removed_at", Integer, nullable=False),
)
sessions = Table(
    "sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("login", Text, nullable=False),
    Column("started_at", Integer, nullable=False),
    Column("phone", Text),  # what sort of phone it is on, if it is on one
    Column("by_code", Boolean, nullable=False, server_default=text("0")),
)
# Codes that sign a phone in. A used one stays, so that opening it again can lead on to the patrol page.
phone_codes = Table(
    "phone_codes",
    metadata,
    Column("code_hash", Text, primary_key=True),
    Column("person", Text, nullable=False),
    Column("made_at", Integer, nullable=False),
    Column("is_used", Boolean, nullable=False),
)
badges = Table(
    "badges",
    metadata,
    Column("folded", Text, primary_key=True),
    Column("number", Text, nullable=False),
    Column("person", Text, nullable=False),
)
changes = Table(
    "changes",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("at", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("what", Text, nullable=False),
)
