"""Shows the report's long lists a page at a time, newest first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

from watchclock_shared.errors import Refusal

Item = TypeVar("Item")
PAGE_SIZE = 50


@dataclass(frozen=True)
class ListPage(Generic[Item]):
    name: str  # its section's id in the page
    rows: list[Item]
    total: int
    first: int  # the place of its first row in the whole list, counting from 1
    newer: str | None
    older: str | None


def page_of(name: str, oldest_first: Sequence[Item], kept: Mapping[str, str]) -> ListPage[Item]:
    """The page that the URL asks for as `<name>_page`. Its links keep the parameters in `kept`."""
    parameter = f"{name}_page"
    asked = request.args.get(parameter) or "1"
    if not asked.isdecimal() or len(asked) > 9:
        raise Refusal(f"{parameter}: it must be the number of a page, such as 2")
    last = max(ceil(len(oldest_first) / PAGE_SIZE), 1)
    # A list can shrink under its reader, as when he excuses the only missed lapse on its last page.
    number = min(max(int(asked), 1), last)
    skipped = (number - 1) * PAGE_SIZE

    def link(to: int) -> str:
        return f"?{urlencode({**kept, parameter: to})}#{name}"

    return ListPage(
        name=name,
        rows=list(reversed(oldest_first))[skipped : skipped + PAGE_SIZE],
        total=len(oldest_first),
        first=skipped + 1,
        newer=link(number - 1) if number > 1 else None,
        older=link(number + 1) if number < last else None,
    )
