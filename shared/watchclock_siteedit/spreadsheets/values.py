"""What a cell means, as the value that the site file would have."""

import re
from collections.abc import Iterable
from datetime import timedelta

from watchclock_shared.site.tables import Entry
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND, parse_duration, spell_duration
from watchclock_shared.vocabulary import fold

from .sheet import Cell, Unreadable, one_line

Value = str | list[str]
_LISTED = 10
_PLAIN_MARKS = str.maketrans("‘’ʼ`´“”‐‑–—", "'''''\"\"----")


def value_of(key: str, cell: Cell) -> Value:
    """Raises ValueError, with words for whoever made the file."""
    if isinstance(cell, Unreadable):
        raise ValueError(cell.why)
    if key in ("threshold", "break"):
        return spell(duration_of(cell))
    if isinstance(cell, timedelta):
        raise ValueError(
            "the spreadsheet has made a time of it; format the column as Text, and type it again"
        )
    match key:
        case "name" | "area":
            return one_line(cell)
        case "id" | "device":
            return _whole(cell).lower()
        case "source":
            return _whole(cell)
        case "rule" | "severity":
            return cell.lower()
        case "kinds":
            return parts_of(cell)
        case "duty":
            # A comma after a time starts the next window. One after a day does not.
            return _split(r"[;\n]|(?<=\d)\s*,", cell.lower())
    return cell


def duration_of(cell: str | timedelta) -> int:
    if isinstance(cell, timedelta):
        duration = round(cell.total_seconds()) * SECOND
    elif re.fullmatch(r"\d+([.,]\d+)?", cell):
        number = _whole(cell)
        raise ValueError(
            f'{number} could be minutes or hours; add the unit, as in "{number}m" or "{number}h"'
        )
    elif clock := re.fullmatch(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?", cell):
        hours, minutes, seconds = (int(part or 0) for part in clock.groups())
        if hours >= 24 and clock[3] is None:
            raise ValueError(f'{cell} could be minutes or hours; write it like "{hours}m" or "{hours}h"')
        duration = hours * HOUR + minutes * MINUTE + seconds * SECOND
    else:
        duration = parse_duration(cell)
    if duration < SECOND:
        raise ValueError("it must be at least a second")
    return duration


def spell(duration: int) -> str:
    """A duration as people say it: 60m and 25h, rather than 1h and 1d1h."""
    if duration % SECOND:
        return f"{duration / SECOND:.3f}s"
    if duration < 2 * HOUR and duration % MINUTE == 0:
        return f"{duration // MINUTE}m"
    if duration < 2 * DAY and duration % HOUR == 0:
        return f"{duration // HOUR}h"
    return spell_duration(duration)


def parts_of(text: str) -> list[str]:
    return _split(r"[;,\n]", text)


def name_key(name: str) -> str:
    """What names are compared by: letter case, spacing and the sort of apostrophe or dash do not matter."""
    return fold(one_line(name)).translate(_PLAIN_MARKS)


class Directory:
    """Finds the device, route or checkpoint that a cell means, by its id or else by its name."""

    def __init__(self, noun: str, entries: Iterable[Entry]) -> None:
        self._noun = noun
        by_id = {entry.id: entry for entry in entries}
        self._labels = {entry.id: entry.label for entry in by_id.values()}
        self._by_name: dict[str, list[str]] = {}
        for entry in by_id.values():
            for name in dict.fromkeys(map(name_key, (entry.own_name, entry.label))):
                self._by_name.setdefault(name, []).append(entry.id)

    def id_of(self, text: str) -> str:
        """Raises ValueError unless it is just one."""
        key = name_key(text)
        found = [key] if key in self._labels else self._by_name.get(key, [])
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f'several {self._noun}s are called "{text}"; use an id: {some(found)}')
        others = f", or use one of: {some(self._labels.values())}" if self._labels else ""
        raise ValueError(f'there is no {self._noun} "{text}"; add it first{others}')

    def ids_of(self, text: str) -> list[str]:
        """The ids of the entries that a cell names.

        A name may itself hold a comma, so the text is taken for a list only if it is no name.
        """
        parts = [text] if name_key(text) in self._by_name else parts_of(text)
        return list(dict.fromkeys(map(self.id_of, parts)))


def some(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:_LISTED]) + (", and more" if len(names) > _LISTED else "")


def _split(separator: str, text: str) -> list[str]:
    return [one_line(part) for part in re.split(separator, text) if part.strip()]


def _whole(text: str) -> str:
    """Some programs write the number 1 as 1.0."""
    return re.sub(r"\A(\d+)\.0+\Z", r"\1", text)
