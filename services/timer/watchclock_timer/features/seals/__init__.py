"""The sealed record.

Each day's rows are written out once, in a chain of fingerprints. Whatever the timer changes in them later
becomes an amendment, which a later day seals. Any other difference was made by someone else.
"""

from watchclock_timer.engine.feature import Feature

from . import queries
from .journal import Journal
from .monitor import Seals, take_verification, watch_sealed_rows
from .store import AmendmentStore, Chains, SealStore, VerdictStore

FEATURE = Feature(
    stores=[Chains, SealStore, AmendmentStore, VerdictStore, Journal],
    monitors=[Seals],
    commands=[take_verification],
    queries={"history": [queries.page_of_seals]},
    before_writing=[watch_sealed_rows],
)
