"""The ledger's file, its tables and its migrations."""

from pathlib import Path

from watchclock_shared.storage.database import Schema
from watchclock_timer.engine.ledger.store import metadata

SCHEMA = Schema("ledger.db", metadata, Path(__file__).with_name("migrations"))
