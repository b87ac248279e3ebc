"""The occurrence book: its entries, and the commands and questions about them."""

from dataclasses import dataclass, field

from watchclock_shared.messages.question import Command, Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import later, say
from watchclock_shared.time.durations import FOREVER

NOTE = "note"
INCIDENT = "incident"
CATEGORIES = {
    NOTE: later("Note"),
    INCIDENT: later("Incident"),
    "maintenance": later("Maintenance"),
    "visitor": later("Visitor"),
    "delivery": later("Delivery"),
    "keys": later("Keys"),
}
"""Those that are offered. Any other short one is taken too, and all are stored in lower case."""
LONGEST_TEXT = 4000
LONGEST_CATEGORY = 40
MOST_PHOTOS = 5
WATCHCLOCK_ID = "system:watchclock"
"""The author of an entry that no person wrote, such as the one that tells of a restore."""


def say_category(category: str) -> str:
    """One that somebody made up stays as he wrote it."""
    return say(CATEGORIES[category]).lower() if category in CATEGORIES else category


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """What was written never changes. It can only be released, closed, or corrected by a later entry.

    `written_at` is before `received_at` if it waited on a phone. `photos` is how many it has.
    `open` is true of an incident that nobody has closed. `corrected_by` lists even unreleased corrections.
    """

    number: int
    category: str
    text: str
    by: str
    by_id: str | None = None
    sent_by: str | None = None  # whoever else was signed in on the phone that sent it
    happened_at: Instant
    written_at: Instant
    received_at: Instant
    time_uncertain: bool = False  # of `written_at`, since its phone's clocks disagreed
    checkpoint: str | None = None
    alert: str | None = None
    round: str | None = None
    about: str | None = None  # its alert's title, unless that was withdrawn, or else the name of its place
    photos: int = 0
    corrects: int | None = None
    corrected_by: list[int] = field(default_factory=list)
    released: bool = False
    released_by: str | None = None
    released_at: Instant | None = None
    withheld_by: str | None = None  # the supervisor who decided against releasing it
    withheld_at: Instant | None = None
    open: bool = False
    closed_by: str | None = None
    closed_at: Instant | None = None
    closing_note: str | None = None


@dataclass(kw_only=True)
class WriteEntry(Command):
    """Writes in the book.

    `key` tells a repeat, and finds the entry afterwards. It is made from the id that the writer gave. If
    `key_is_content`, none was given, and the same key is then a repeat only as a double tap.
    """

    key: str
    key_is_content: bool = False
    text: str
    category: str | None = None
    happened_at: int | None = None
    time_uncertain: bool = False
    sent_by: str | None = None
    checkpoint: str | None = None
    alert: str | None = None
    round: str | None = None
    corrects: int | None = None
    photos: list[str] = field(default_factory=list)  # each a JPEG, in base64


@dataclass
class ReleaseEntry(Command):
    number: int


@dataclass
class WithholdEntry(Command):
    """Keeps it from the client, whether or not it had been released."""

    number: int


@dataclass
class CloseEntry(Command):
    number: int
    note: str | None = None


@dataclass(kw_only=True)
class AskEntries(Question[Page[Entry]], Paging):
    """The entries that happened in a period, in order of number."""

    start: int = 0
    end: int = FOREVER
    checkpoint: str | None = None
    alert: str | None = None
    round: str | None = None
    released: bool | None = None
    open: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReleasedEntry:
    """An entry as the client reads it. `corrects` and `corrected_by` name only released ones.

    A correction says whether its incident is `open`. It also has the `photos` of what it corrects, if that
    is neither released nor kept back.
    """

    number: int
    category: str
    text: str
    by: str
    happened_at: Instant
    written_at: Instant
    about: str | None
    photos: int
    corrects: int | None
    corrected_by: list[int]
    is_corrected: bool  # true even if the client may not read the correction
    open: bool
    closed_at: Instant | None


@dataclass
class AskReleasedEntries(Question[Page[ReleasedEntry]]):
    """Those of the entries that the client may read."""

    wanted: AskEntries


@dataclass
class AskReleasedEntry(Question[ReleasedEntry]):
    """An entry as the client reads it. One that is not released is not found, unless it is a `preview`."""

    number: int
    preview: bool = False


@dataclass
class AskEntry(Question[Entry]):
    number: int


@dataclass
class AskEntryWritten(Question[Entry]):
    """The latest entry with the key of a `WriteEntry`."""

    key: str


@dataclass
class AskEntryPhoto(Question[str]):
    """A JPEG, in base64."""

    number: int
    position: int  # from 1; those of the entries that it corrects come after its own
