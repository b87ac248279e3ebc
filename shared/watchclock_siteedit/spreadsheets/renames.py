"""Guesses which new rows are only new names for checkpoints that the file seems to lack."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from watchclock_shared.features.checkpoints.site import Checkpoint

from .matching import Identity
from .values import name_key

_ALIKE = 0.8
_MOST_COMPARED = 50_000
_CODE = re.compile(r"\d+|\b[a-z]\b(?<!'s)")


def likely_renames(
    new: Sequence[Identity], lacking: Sequence[Checkpoint], areas_in_file: Collection[str]
) -> dict[int, Checkpoint]:
    """For some of the new rows, by number, the checkpoint that each may be. The likest pairs go first."""
    scored = []
    for row, point in islice(_pairs(new, lacking), _MOST_COMPARED):
        name, old_name = name_key(row.name), name_key(point.own_name)
        old_area = name_key(point.area or "")
        has_same_area = name_key(row.area) in ("", old_area)
        # An area that the file still lists has not been renamed. And a device may know a point by its name.
        if (has_same_area or old_area not in areas_in_file) and (
            name == old_name or not point.answers_to_name
        ):
            names = SequenceMatcher(None, name, old_name)
            if names.quick_ratio() >= _ALIKE and names.ratio() >= _ALIKE:
                areas = SequenceMatcher(None, name_key(row.area), old_area).ratio()
                scored.append(((names.ratio(), areas), row.row, point))
    found: dict[int, Checkpoint] = {}
    taken = set()
    for _, number, point in sorted(scored, key=lambda each: each[0], reverse=True):
        if number not in found and point.id not in taken:
            found[number] = point
            taken.add(point.id)
    return dict(sorted(found.items()))


def _pairs(new: Sequence[Identity], lacking: Sequence[Checkpoint]) -> Iterator[tuple[Identity, Checkpoint]]:
    """Those with the same numbers and letters, since Door 7 is no misspelling of Door 8."""
    by_codes = defaultdict(list)
    for point in lacking:
        by_codes[_codes(point.own_name)].append(point)
    return ((row, point) for row in new for point in by_codes[_codes(row.name)])


def _codes(name: str) -> tuple[str, ...]:
    return tuple(_CODE.findall(name_key(name)))
