"""Lists, a page at a time."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.question import Page, Paging
from watchclock_timer.store.base import stored_number

T = TypeVar("T")
R = TypeVar("R")


def cursor_number(cursor: str) -> int:
    number = stored_number(cursor)
    if number is None:
        raise Refusal('That cursor is not one of ours; pass the "next" of the page before')
    return number


def number_below(paging: Paging) -> int | None:
    """For a list that runs from the highest number down."""
    return cursor_number(paging.cursor) if paging.cursor else None


def page_of(
    rows: Sequence[R], paging: Paging, item: Callable[[R], T], cursor: Callable[[R], object]
) -> Page[T]:
    """From up to one row more than the limit, which shows that there is a next page."""
    shown = rows[: paging.limit]
    next_cursor = str(cursor(shown[-1])) if len(rows) > paging.limit else None
    return Page([item(row) for row in shown], next_cursor)


def page_of_ids(ids: Iterable[str], paging: Paging, items: Callable[[list[str]], list[T]]) -> Page[T]:
    following = sorted(name for name in ids if name > (paging.cursor or ""))
    page = page_of(following, paging, item=str, cursor=str)
    return Page(items(page.items), page.next)
