"""The ledger's file, its tables and its migrations."""

from pathlib import Path

from watchclock_shared.storage.alchemy import schema_of
from watchclock_timer.engine.ledger.store import metadata

SCHEMA = schema_of("ledger.db", metadata, Path(__file__).with_name("migrations"))
