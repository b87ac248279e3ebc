"""Fills a form in from an entry, and reads from it what has been changed."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from watchclock_shared.site.tables import Table

from .form import Field, Form, attribute_for
from .typed import Mistyped, Typed


class Refused(Exception):
    """Nothing was saved. `by_field` has a sentence for each key at fault, and `others` has the rest."""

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
    """`wishes` has values as the site file would. A secret, or one that cannot be read, is passed over."""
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
    """Only the keys that differ from the entry, so that all others keep their spelling. None removes one."""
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
