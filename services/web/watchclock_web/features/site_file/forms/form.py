"""What a form is made of. `descriptions/` has one for each table of the site file."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from watchclock_shared.features.alarms.site import Alarm
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Table
from watchclock_shared.vocabulary import fold

from .pickers import Typed
from .widgets import Text, Widget

ANY = ("*",)
"""In `when`: whatever is chosen, so long as something is."""


@dataclass(frozen=True)
class Field:
    key: str  # as in the file, and dotted within a table of the entry's own; also the name of its input
    label: str
    help: str = ""
    widget: Widget = field(default_factory=Text)
    default: str = ""  # in words: what holds while it is empty
    required: str = ""  # what to say if it is left empty
    is_folded: bool = False
    when: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the choices that it suits, by input
    derive: Callable[[Any], object] | None = None  # its value, if that is not simply the entry's key
    is_stored: bool = True  # if not, it decides which other fields suit, or asks for a change elsewhere
    is_offered: Callable[[Site], object] = lambda site: True

    def suits(self, typed: Typed) -> bool:
        return all(
            typed.get(name) if values == ANY else typed.get(name) in values
            for name, values in self.when.items()
        )

    def value_in(self, entry: Table | None) -> Any:
        return self.derive(entry) if entry is not None and self.derive else self.written_in(entry)

    def written_in(self, entry: Table | None) -> Any:
        """The value if the file has the key, and otherwise None, so that no default is taken for typed."""
        if not self.is_stored:
            return None
        value: Any = entry
        for part in self.key.split("."):
            if value is not None:
                name = attribute_for(type(value), part)
                value = getattr(value, name) if name in value.model_fields_set else None
        return value

    def inputs_in(self, typed: Typed) -> Typed:
        mine = f"{self.key}."
        return Typed([pair for pair in typed.items(multi=True) if f"{pair[0]}.".startswith(mine)])

    def say(self, entry: Table, site: Site) -> str:
        value = self.value_in(entry)
        if value is None and hasattr(self.widget, "usual"):
            value = self.widget.usual or None
        return "" if value is None else self.widget.say(value, site)


@dataclass(frozen=True, kw_only=True)
class Form:
    table: str  # as in the file
    model: type[Table]
    noun: str
    heading: str  # of its list
    about: str
    fields: Sequence[Field]
    columns: Sequence[str] = ()  # the keys that its list shows
    added_at: str | None = None  # a page of its own that adds entries, for a table that most sites never use

    def field(self, key: str) -> Field:
        return next(each for each in self.fields if each.key == key)

    def folded_in_use(self, entry: Table | None) -> list[Field]:
        """The folded fields that have a value, to be named so that none is overlooked."""
        return [
            each for each in self.fields if each.is_folded and each.key != "id" and each.written_in(entry)
        ]

    def entries(self, site: Site) -> dict[str, Table]:
        """The site's entries of this table, by `id_of` and in the file's order."""
        found = getattr(site, attribute_for(Site, self.table))
        return {id_of(entry): entry for entry in (found if isinstance(found, list) else [found])}


def attribute_for(model: type[Table], key: str) -> str:
    return next(name for name, each in model.model_fields.items() if (each.alias or name) == key)


def id_of(entry: Any) -> str:
    """An entry's id. An alarm has none, so it is known by a digest of what it matches."""
    if not isinstance(entry, Alarm):
        return str(entry.id)
    match = (fold(entry.kind), entry.device, fold(entry.source or ""), entry.duty.lines)
    return hashlib.sha256(repr(match).encode()).hexdigest()[:12]


def name_of(entry: Any) -> str:
    if not isinstance(entry, Alarm):
        return str(entry.label)
    kind = entry.kind.replace("_", " ").capitalize()
    return f"{entry.title} ({kind.lower()})" if entry.title else kind
