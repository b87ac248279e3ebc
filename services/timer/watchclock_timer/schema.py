"""The ledger's file, its tables and its migrations."""

from pathlib import Path

from watchclock_shared.storage.alchemy import schema_of

from . import features  # noqa: F401  (loading each one's stores puts their tables in `metadata`)
from .engine.ledger.store import metadata

SCHEMA = schema_of("ledger.db", metadata, Path(__file__).with_name("migrations"))
