"""What a query is handed, and what most queries need: paging, and reading ahead."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, cast

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.question import Page, Paging
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import DAY
from watchclock_shared.time.spans import Span

from .context import Hooks
from .ledger.ledger import Ledger
from .ledger.store import stored_number

T = TypeVar("T")
R = TypeVar("R")


@dataclass(kw_only=True)
class Snapshot:
    """One view of the ledger, for one answer. It is on a read connection, and does not change while open."""

    ledger: Ledger
    site: Site
    data: Path
    hooks: Hooks
    judged_until: int
    listening: bool
    clock_now: int = 0
    """Unlike `now`, it moves on while ingest is not listening."""
    _made: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def now(self) -> int:
        """The time judged so far. Pulses move it with no commit, and a commit may be newer than our copy."""
        return max(self.judged_until, self.ledger.head.judged_until)

    def once(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """What `make(snapshot, *arguments)` gives. It is called only once for the whole answer."""
        key = (make, arguments)
        if key not in self._made:
            self._made[key] = make(self, *arguments)
        return cast(T, self._made[key])

    def completed(self, value: T) -> T:
        """The value with whatever later features add to one of its class, such as a lapse's reasons."""
        for add in self.hooks.additions.get(type(value), ()):
            value = add(self, value)
        return value


Look = Callable[[], AbstractContextManager[Snapshot]]
Lane = Literal["feed", "screen", "quick", "prompts", "history", "report", "uplink", "errands"]
"""Each has a thread of its own, so that a long report delays neither the screen nor a push."""


Answerer = Callable[[Snapshot, Any], object]


class ReadAhead(Generic[T]):
    """Reads a long stretch of time at once and holds it, so that a list costs no query for each row."""

    def __init__(self, read: Callable[[Span], T]) -> None:
        self._read = read
        self._held: tuple[Span, T] | None = None

    def holding(self, span: Span) -> T:
        """What was read of a stretch that holds the span."""
        start, end = span
        held_start, held_end = self._held[0] if self._held else (start, start)
        if self._held is None or start < held_start or held_end < end:
            # What is held at least doubles each time, so even a list that spans years needs few reads.
            margin = max(DAY, held_end - held_start)
            wider = (min(start, held_start) - margin, max(end, held_end) + margin)
            self._held = (wider, self._read(wider))
        return self._held[1]


def cursor_number(cursor: str) -> int:
    number = stored_number(cursor)
    if number is None:
        raise Refusal('That cursor is not one of ours; pass the "next" of the page before')
    return number


def number_below(paging: Paging) -> int | None:
    """The number in the cursor, for a list that runs from the highest number down."""
    return cursor_number(paging.cursor) if paging.cursor else None


def page_of(
    rows: Sequence[R], paging: Paging, item: Callable[[R], T], cursor: Callable[[R], object]
) -> Page[T]:
    """Makes a page from up to one row more than the limit, which shows that there is a next page."""
    shown = rows[: paging.limit]
    next_cursor = str(cursor(shown[-1])) if len(rows) > paging.limit else None
    return Page([item(row) for row in shown], next_cursor)


def page_of_ids(ids: Iterable[str], paging: Paging, items: Callable[[list[str]], list[T]]) -> Page[T]:
    following = sorted(name for name in ids if name > (paging.cursor or ""))
    page = page_of(following, paging, item=str, cursor=str)
    return Page(items(page.items), page.next)
