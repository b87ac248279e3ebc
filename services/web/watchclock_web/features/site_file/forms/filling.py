"""Fills a form in from an entry, reads what was changed, and notices a change by someone else meanwhile."""

import hmac
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Table

from .form import Field, Form, attribute_for
from .pickers import Mistyped, Typed


class Refused(Exception):
    """What is wrong with a form, of which nothing was saved.

    `by_field` has a sentence for each key at fault, and `others` has the rest.
    """

    def __init__(self, by_field: Mapping[str, str], others: tuple[str, ...] = ()) -> None:
        self.by_field = by_field
        self.others = others


def filled_in(form: Form, entry: Table) -> Typed:
    typed = Typed()
    for field in form.fields:
        typed.update(field.widget.show(field.key, field.value_in(entry)))
    # A field that comes into view with another choice starts as it would for a new entry.
    for field in form.fields:
        if field.value_in(entry) is None and not field.suits(typed):
            replace_inputs(typed, field, field.widget.blank(field.key))
    return typed


def blank(form: Form, wishes: Typed) -> Typed:
    """The inputs of a new entry's form.

    `wishes` has values as the site file would. A secret, or one that cannot be read, is passed over.
    """
    typed = Typed()
    for field in form.fields:
        inputs = field.widget.blank(field.key)
        if field.key in wishes and not field.widget.is_secret and field.is_stored and "." not in field.key:
            with suppress(ValidationError):
                inputs = field.widget.show(field.key, _as_in_the_model(form, field, wishes))
        typed.update(inputs)
    if "tag" in typed and typed.get("device"):
        typed["tag"] = ""  # it has a button, so it needs no label
    return typed


def _as_in_the_model(form: Form, field: Field, wishes: Typed) -> object:
    about = form.model.model_fields[attribute_for(form.model, field.key)]
    shape: Any = Annotated[about.annotation, *about.metadata] if about.metadata else about.annotation
    wish = wishes.getlist(field.key) if field.widget.is_list else wishes[field.key]
    return TypeAdapter(shape).validate_python(wish)


def replace_inputs(typed: Typed, field: Field, inputs: Typed) -> None:
    for name in field.inputs_in(typed):
        del typed[name]
    typed.update(inputs)


def value_now(field: Field, entry: Table | None) -> object:
    """What the field reads as if nobody touches it, which may be spelt otherwise than the file has it."""
    present = field.value_in(entry)
    if present is None:
        return None
    return field.widget.read(field.key, field.widget.show(field.key, present), present)


def changes(form: Form, entry: Table | None, typed: Typed) -> dict[str, object]:
    """The keys that differ from the entry, and no others, so that those keep their spelling.

    None removes one.
    """
    before = filled_in(form, entry) if entry else Typed()
    changed: dict[str, object] = {}
    mistakes: dict[str, str] = {}
    for field in form.fields:
        if not field.is_stored:
            continue
        try:
            value = _wanted(field, entry, before, typed)
        except Mistyped as mistake:
            mistakes[field.key] = str(mistake)
            continue
        if value != value_now(field, entry):
            changed[field.key] = value
    if mistakes:
        raise Refused(mistakes)
    if changed.get("map.kind", "") is None:  # the one key that a map cannot be without
        return {key: value for key, value in changed.items() if not key.startswith("map.")} | {"map": None}
    return changed


def _wanted(field: Field, entry: Table | None, before: Typed, typed: Typed) -> object:
    if not field.suits(typed):
        # A key that is out of sight goes only with the choice that it no longer suits.
        is_as_it_was = all(typed.get(name) == before.get(name) for name in field.when)
        return value_now(field, entry) if is_as_it_was else None
    value = field.widget.read(field.key, typed, field.value_in(entry))
    was_left_out = entry is not None and field.suits(before) and field.value_in(entry) is None
    if value is None and field.required and not was_left_out:
        raise Mistyped(field.required)
    return value


@dataclass(frozen=True)
class Witness:
    """A form carries, as `seen`, two digests for each field: of its value, and of its inputs at first.

    They are signed with `key`, so that a weak password cannot be guessed from its digest.
    """

    form: Form
    key: bytes

    def seen(self, entry: Table) -> str:
        typed = filled_in(self.form, entry)
        return " ".join(
            f"{field.key}:{self._of_value(field, entry)}:{self._of_inputs(field, typed)}"
            for field in self.form.fields
        )

    def changed_since(self, typed: Typed, entry: Table) -> list[Field]:
        seen = typed.get("seen", "")
        return [
            field for field in self.form.fields if f"{field.key}:{self._of_value(field, entry)}:" not in seen
        ]

    def brought_up_to_date(self, typed: Typed, entry: Table) -> Typed:
        """What was typed stays. Each field that was left alone takes the entry's present value."""
        merged = typed.copy()
        fresh = filled_in(self.form, entry)
        first_inputs = {
            each.partition(":")[0]: each.rpartition(":")[2] for each in typed.get("seen", "").split()
        }
        for field in self.form.fields:
            if first_inputs.get(field.key) == self._of_inputs(field, typed):
                replace_inputs(merged, field, field.inputs_in(fresh))
            elif both := field.widget.merged(field.key, typed, field.value_in(entry)):
                replace_inputs(merged, field, both)
        merged["seen"] = self.seen(entry)
        return merged

    def _of_value(self, field: Field, entry: Table) -> str:
        return self._digest(value_now(field, entry))

    def _of_inputs(self, field: Field, typed: Typed) -> str:
        # A browser sends empty inputs that the entry knows nothing of, and leaves out an unticked box.
        return self._digest(sorted(pair for pair in field.inputs_in(typed).items(multi=True) if pair[1]))

    def _digest(self, value: object) -> str:
        return hmac.new(self.key, repr(value).encode(), "sha256").hexdigest()[:12]


def say_change(field: Field, entry: Table, site: Site) -> str:
    if field.widget.is_secret:
        return f"{field.label}: {'changed' if field.value_in(entry) else 'removed'}."
    return f"{field.label}: now {field.say(entry, site) or 'empty'}."
