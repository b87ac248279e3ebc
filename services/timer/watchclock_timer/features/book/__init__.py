"""The occurrence book, in which guards write down what happened.

Entries are numbered with no gaps, and never change. One can only be corrected by a later entry, released to
the client, or closed.
"""

from watchclock_shared.features.history.messages import Choices
from watchclock_timer.engine.feature import Feature

from . import commands, queries
from .store import EntryStore

FEATURE = Feature(
    stores=[EntryStore],
    commands=[commands.write_entry, commands.release_entry, commands.withhold_entry, commands.close_entry],
    queries={
        "history": [queries.page_of_entries, queries.entry_photo, queries.page_of_released],
        "quick": [queries.one_entry, queries.one_released, queries.entry_written],
    },
    additions={Choices: queries.with_book},
    parts=[queries.IN_HISTORY],
)
