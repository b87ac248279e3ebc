"""The occurrence book, in which guards write down what happened.

Entries are numbered with no gaps, and never change. One can only be corrected by a later entry, released to
the client, or closed.
"""

from watchclock_shared.features.book.messages import (
    AskAwaitingRelease,
    AskEntries,
    AskEntry,
    AskEntryPhoto,
    AskEntryWritten,
    CloseEntry,
    ReleaseEntry,
    WithholdEntry,
    WriteEntry,
)
from watchclock_shared.features.history.messages import Choices
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .commands import close_entry, release_entry, withhold_entry, write_entry
from .queries import (
    IN_HISTORY,
    awaiting_release,
    entry_photo,
    entry_written,
    one_entry,
    page_of_entries,
    with_book,
)
from .store import EntryStore

FEATURE = Feature(
    stores=[EntryStore],
    commands={
        WriteEntry: write_entry,
        ReleaseEntry: release_entry,
        WithholdEntry: withhold_entry,
        CloseEntry: close_entry,
    },
    queries=[
        Query("history", AskEntries, page_of_entries),
        Query("quick", AskEntry, one_entry),
        Query("quick", AskEntryWritten, entry_written),
        Query("history", AskEntryPhoto, entry_photo),
        Query("history", AskAwaitingRelease, awaiting_release),
    ],
    additions={Choices: with_book},
    parts=[IN_HISTORY],
)
