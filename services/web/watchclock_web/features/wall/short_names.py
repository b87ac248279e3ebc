"""Fits many long names on one screen, by saying once what several of them share.

"Level 2, stairwell door 7" and its neighbours become the heading "Level 2, stairwell door" over the
labels 7, 8 and 9. A label goes at its heading's end, or at its "…", and that always gives the whole name.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

_HEADING_COST = 24  # a heading starts a new line, which wastes about this many letters
_SMALLEST_FAMILY = 3


class _Shared(NamedTuple):
    """What comes before and after the blank."""

    before: str = ""
    after: str = ""

    def label(self, name: str) -> str:
        return name.removeprefix(self.before).removesuffix(self.after)

    @property
    def heading(self) -> str:
        return f"{self.before}…{self.after}" if self.after else self.before.strip()


@dataclass(frozen=True)
class Family:
    heading: str  # empty over names that are given in full
    labels: dict[int, str]  # by the place of each name among those that were given


@lru_cache(maxsize=256)
def families(names: tuple[str, ...], area: str | None = None) -> list[Family]:
    """The area's name stands above them all, so a name that starts with it need not say it again."""
    names = tuple(_without_area(name, area) for name in names)
    sharers = Counter(shared for name in set(names) for shared in _ways_to_share(name))
    chosen = [_shortest_way(name, sharers) for name in names]
    sizes = Counter(chosen)
    labels: dict[_Shared, dict[int, str]] = defaultdict(dict)
    for place, (name, way) in enumerate(zip(names, chosen, strict=True)):
        shared = way if sizes[way] > 1 else _Shared()
        labels[shared][place] = shared.label(name)
    # Names in full come first, where they cannot seem to belong to the heading above them.
    in_order = sorted(labels, key=any)
    return [Family(shared.heading, labels[shared]) for shared in in_order]


def _without_area(name: str, area: str | None) -> str:
    found = area and re.fullmatch(rf"{re.escape(area)}[\s,:]+(?:[-–] )?(.+)", name)
    return found[1] if found else name.removesuffix(f" ({area})")


def _words(name: str) -> Iterator[tuple[int, int]]:
    """Where each word starts and ends. Only spaces and punctuation part them, in any script."""
    start = 0
    for is_between, run in groupby(name, key=lambda char: unicodedata.category(char)[0] in "ZP"):
        end = start + len(list(run))
        if not is_between:
            yield start, end
        start = end


def _ways_to_share(name: str) -> list[_Shared]:
    """The blank is the rest of the name from some word on, or one short word anywhere in it, such as B2."""
    ways = []
    for start, end in _words(name):
        before, word, after = name[:start], name[start:end], name[end:]
        if before and not before.endswith("("):
            ways.append(_Shared(before))
        if after and (any(map(str.isdigit, word)) or len(word) == 1):
            ways.append(_Shared(before, after))
    return ways


def _shortest_way(name: str, sharers: Counter[_Shared]) -> _Shared:
    def letters(shared: _Shared) -> float:
        heading = len(shared.before) + len(shared.after) + _HEADING_COST
        return len(shared.label(name)) + (heading / sharers[shared] if any(shared) else 0)

    ways = [shared for shared in _ways_to_share(name) if sharers[shared] >= _SMALLEST_FAMILY]
    return min([_Shared(), *ways], key=letters)
