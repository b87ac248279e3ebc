"""Says how a site has changed, in a few lines that anyone who may read History may see.

A value is shown only if it is known to be harmless. Of any other, such as a new key's text, a line says just
that it changed.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, get_args, get_origin
from zoneinfo import ZoneInfo

from pydantic import PlainValidator
from pydantic.fields import FieldInfo

from watchclock_shared.features.alarms.site import Alarm
from watchclock_shared.features.devices.mqtt import Broker
from watchclock_shared.features.rounds.messages import route_key
from watchclock_shared.features.tunnel.site import Tunnels
from watchclock_shared.text.counts import say_some
from watchclock_shared.time.durations import HOUR, MINUTE, spell_duration
from watchclock_shared.time.duty import Duty

from .model import Site
from .tables import Entry, Table

MOST_LINES = 40
_LISTED_IN_FULL = 20
_EXAMPLES = 3
_LONGEST_VALUE = 80
_SHORTEST_SECRET = 4  # hiding every "a" because of a password would both spoil the text and give it away
_NAMING_CHECKPOINTS = ("checkpoints", "covered_by")
_PUBLIC_TEXT: tuple[str, ...] = ("id", "name", "area", "device", "source", "kind", "kinds", "title", "sites")
_PUBLIC_TEXT += _NAMING_CHECKPOINTS
_NOUNS = {"notify": "target", "watched_site": "watched site", "control_room": "control room"}
_NOUNS |= {"tunnels": "domain for sites"}


def say_changes(old: Site, new: Site) -> list[str]:
    """Says how two sites differ, in at most `MOST_LINES`. Comments and spelling make no difference."""
    found = differences(old, new)
    words = _Words(old, new)
    if len(found) <= _LISTED_IN_FULL:
        return [words.one(difference) for difference in found]
    # Grouping by key means that a thousand new names cannot crowd out one loosened threshold.
    groups: dict[tuple[str, str, str], list[Difference]] = {}
    for difference in found:
        groups.setdefault((difference.table, difference.how, difference.key), []).append(difference)
    lines: list[str] = []
    for group in groups.values():
        lines += [words.many(group)] if len(group) > _EXAMPLES else map(words.one, group)
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [f"And {len(lines) - MOST_LINES + 1} more changes"]
    return lines


def say_changes_by_place(old: Site, new: Site) -> dict[str, list[str]]:
    """Says each checkpoint's and each `route_key`'s own changes, which a summary may leave out."""
    words = _Words(old, new)
    lines: dict[str, list[str]] = {}
    for difference in differences(old, new):
        entry = difference.entry
        if difference.table in ("checkpoint", "route") and isinstance(entry, Entry):
            place = route_key(entry.id) if difference.table == "route" else entry.id
            lines.setdefault(place, []).append(words.one(difference))
    return lines


def say_revivals(now: Site, earlier: Site) -> list[str]:
    """Each secret that is out of use now, and would work again if the site went back to `earlier`."""
    words = _Words(now, earlier)
    lines = []
    for difference in differences(now, earlier):
        entry = difference.entry
        if difference.how == "added" and entry:
            lines += [
                f"The removed {_noun(difference)} {words.name(entry)} would be back, with its {name}"
                for name, field in type(entry).model_fields.items()
                if _is_secret(field, getattr(entry, name))
            ]
        elif difference.field and _is_secret(difference.field, difference.new):
            lines.append(f"{words.subject(difference)}: its old {difference.key} would be in use again")
    return lines


@dataclass(frozen=True, slots=True)
class Difference:
    """One thing that has changed. It holds secrets, and `say_changes` says it without them."""

    table: str  # as in the file
    entry: Table | None  # as it is now, unless it was removed; None if the whole table was reordered
    how: Literal["added", "removed", "changed", "reordered"]
    key: str = ""  # dotted, within a table of the entry's own
    field: FieldInfo | None = None
    old: Any = None
    new: Any = None

    def __repr__(self) -> str:
        return f"Difference({self.table} {self.how} {self.key})"


class _Words:
    """Words the differences between one pair of sites."""

    def __init__(self, old: Site, new: Site) -> None:
        self._checkpoints = old.checkpoint | new.checkpoint
        secrets = {secret for secret in (*old.secrets, *new.secrets) if len(secret) >= _SHORTEST_SECRET}
        self._secrets = sorted(secrets, key=len, reverse=True)

    def one(self, difference: Difference) -> str:
        if difference.entry is None:
            return f"Changed the order of the {_noun(difference)}s"
        if difference.how == "changed":
            return f"{self.subject(difference)}: {self._change(difference)}"
        return f"{difference.how.capitalize()} the {_noun(difference)} {self.name(difference.entry)}"

    def many(self, group: Sequence[Difference]) -> str:
        first = group[0]
        count = f"{len(group):,} {_noun(first)}s"
        names = say_some([self.name(each.entry) for each in group[:_EXAMPLES]], out_of=len(group))
        if first.how != "changed":
            return f"{first.how.capitalize()} {count}: {names}"
        change = self._change(first)
        if all(self._change(each) == change for each in group):
            return f"{count} ({names}): {change}"
        return f"{count} ({names}): various changes to {first.key}, such as {change}"

    def subject(self, difference: Difference) -> str:
        if difference.table == "site":
            return "Site"
        if difference.table in ("checkpoint", "route"):
            return self.name(difference.entry)
        return f"{_noun(difference).capitalize()} {self.name(difference.entry)}"

    def name(self, entry: Table | None) -> str:
        if isinstance(entry, Alarm):
            place = entry.source or entry.device
            return self._text(f"for {entry.kind} at {place}" if place else f"for {entry.kind}")
        if isinstance(entry, Tunnels):
            return self._text(entry.domain)
        return self._text(entry.label) if isinstance(entry, Entry) else "entry"

    def _change(self, difference: Difference) -> str:
        key, field, old, new = difference.key, difference.field, difference.old, difference.new
        assert field
        if not (_is_public(key, field, old) and _is_public(key, field, new)):
            if old is None or new is None:
                return f"{key} {'added' if old is None else 'removed'}"
            return f"{key} {'changed' if field.repr else 'replaced'}"
        if not (isinstance(old, list) and isinstance(new, list)):
            return f"{key} {self._value(key, field, old)} → {self._value(key, field, new)}"
        parts = []
        if gained := [each for each in new if each not in old]:
            parts.append(f"gained {self._value(key, field, gained)}")
        if lost := [each for each in old if each not in new]:
            parts.append(f"lost {self._value(key, field, lost)}")
        if [each for each in old if each in new] != [each for each in new if each in old]:
            parts.append("put in another order")
        return f"{key} {'; '.join(parts)}"

    def _value(self, key: str, field: FieldInfo, value: Any) -> str:
        if value is None:
            return "not set"
        if isinstance(value, list):
            examples = [self._value(key, field, each) for each in value[:_EXAMPLES]]
            return say_some(examples, out_of=len(value)) or "none"
        if isinstance(value, bool):
            return "on" if value else "off"
        if isinstance(value, Duty):
            return self._text(", ".join(value.as_text), 3 * _LONGEST_VALUE) or "always"
        if isinstance(value, int) and _reads_as_an_hour(field, "1h"):
            in_minutes = 0 < value < 2 * HOUR and value % MINUTE == 0
            return f"{value // MINUTE}m" if in_minutes else spell_duration(value)
        if isinstance(value, int) and _reads_as_an_hour(field, "01:00"):
            return f"{value // HOUR:02}:{value % HOUR // MINUTE:02}"
        if key in _NAMING_CHECKPOINTS and value in self._checkpoints:
            return self.name(self._checkpoints[value])
        return self._text(str(value))

    def _text(self, text: str, longest: int = _LONGEST_VALUE) -> str:
        """A name made fit to show: with no secret that was pasted into it, and on one line."""
        for secret in self._secrets:
            text = text.replace(secret, "(hidden)")
        text = " ".join(text.split())
        return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-longest // 2 :]}"


def _noun(difference: Difference) -> str:
    return _NOUNS.get(difference.table, difference.table)


def _is_secret(field: FieldInfo, value: object) -> bool:
    if isinstance(value, Broker):
        return value.user is not None
    return value is not None and not field.repr


def _is_public(key: str, field: FieldInfo, value: object) -> bool:
    if not field.repr:
        return False
    if isinstance(value, list):
        return all(_is_public(key, field, each) for each in value)
    if isinstance(value, str):
        choices = [get_args(part) for part in _parts(field.annotation) if get_origin(part) is Literal]
        return key in _PUBLIC_TEXT or any(value in choice for choice in choices)
    return value is None or isinstance(value, int | float | date | Duty | ZoneInfo)


def _reads_as_an_hour(field: FieldInfo, spelling: str) -> bool:
    """Counts, durations and times of day are all numbers in the model. Only how they are read differs."""
    for part in (*field.metadata, *_parts(field.annotation)):
        if isinstance(part, PlainValidator):
            read: Any = part.func
            with suppress(ValueError):
                return bool(read(spelling) == HOUR)
    return False


def _parts(annotation: object) -> Iterator[object]:
    yield annotation
    for part in get_args(annotation):
        yield from _parts(part)


def differences(old: Site, new: Site) -> list[Difference]:
    found: list[Difference] = []
    for name, field in Site.model_fields.items():
        table = field.alias or name
        before = getattr(old, name)
        after = getattr(new, name)
        if isinstance(before, Table) and isinstance(after, Table):
            found += _in_keys(table, after, before, after)
        else:
            found += _in_entries(table, _listed(before), _listed(after))
    return found


def _listed(value: Table | list[Table] | None) -> list[Table]:
    return [value] if isinstance(value, Table) else value or []


def _in_entries(table: str, old: Sequence[Table], new: Sequence[Table]) -> Iterator[Difference]:
    was_at = _pair_up(old, new)
    for position, entry in enumerate(new):
        if position in was_at:
            yield from _in_keys(table, entry, old[was_at[position]], entry)
        else:
            yield Difference(table, entry, "added")
    kept = set(was_at.values())
    for position, entry in enumerate(old):
        if position not in kept:
            yield Difference(table, entry, "removed")
    order = [was_at[position] for position in sorted(was_at)]
    if order != sorted(order):
        yield Difference(table, None, "reordered")


def _pair_up(old: Sequence[Table], new: Sequence[Table]) -> dict[int, int]:
    """For each position in `new`, where that entry was in `old`. Those that are most alike pair first."""
    was_at: dict[int, int] = {}
    for likeness in (_identity, _subject):
        taken = set(was_at.values())
        free: dict[object, list[int]] = {}
        for position, entry in enumerate(old):
            if position not in taken:
                free.setdefault(likeness(entry), []).append(position)
        for position, entry in enumerate(new):
            if position not in was_at and (positions := free.get(likeness(entry))):
                was_at[position] = positions.pop(0)
    return was_at


def _identity(entry: Table) -> object:
    return entry.id if isinstance(entry, Entry) else repr(entry)


def _subject(entry: Table) -> object:
    """What makes two versions the same entry. An alarm has no id, so it is known by its events."""
    return tuple(getattr(entry, key, None) for key in ("id", "kind", "device", "source"))


def _in_keys(table: str, entry: Table, old: Table, new: Table, prefix: str = "") -> Iterator[Difference]:
    for name, field in type(new).model_fields.items():
        key = prefix + (field.alias or name)
        before = getattr(old, name)
        after = getattr(new, name)
        if isinstance(before, Table) and isinstance(after, Table) and field.repr:
            yield from _in_keys(table, entry, before, after, f"{key}.")
        elif before != after:
            yield Difference(table, entry, "changed", key, field, before, after)
