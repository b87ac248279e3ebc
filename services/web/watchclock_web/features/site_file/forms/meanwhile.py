"""Notices that an entry has changed since its form was opened, and brings that form up to date."""

import hmac
from dataclasses import dataclass

from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Table

from .filling import filled_in, replace_inputs, value_now
from .form import Field, Form
from .typed import Typed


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
