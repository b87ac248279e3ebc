"""Turns a filled-in form into an edit of the site file, and puts any mistake beside its field."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from watchclock_shared.features.alarms.site import Alarm, shadows
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.site.mistakes import Mistake
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Table
from watchclock_shared.text.sentence import as_sentence
from watchclock_shared.vocabulary import fold
from watchclock_siteedit.checkpoints import NewCheckpoints, id_from_name
from watchclock_siteedit.draft import Draft

from .descriptions.tables import all_forms
from .filling import Refused, Witness, changes
from .form import Form, name_of
from .pickers import Typed

_MOST_SHOWN = 10


class Overtaken(Exception):
    """Someone else has changed the entry since its form was opened, or if `entry` is None, removed it."""

    def __init__(self, site: Site, entry: Table | None) -> None:
        self.site = site
        self.entry = entry


@dataclass
class Saving:
    """One save of a form.

    `apply` is the change to hand to the site's editor. It notes where in its table the entry is.
    """

    witness: Witness
    typed: Typed
    entry_id: str | None  # None for a new one, until it has been applied
    is_heard_by_name: Callable[[Checkpoint], bool]
    position: int = 0
    is_changed: bool = True

    @property
    def form(self) -> Form:
        return self.witness.form

    def apply(self, draft: Draft) -> None:
        new = NewCheckpoints(draft)
        if self.entry_id is None:
            self._add(draft, new)
        else:
            self._change(draft, self.entry_id)
        if (
            self.form.model is Checkpoint
            and self.typed.get("route")
            and self.form.field("route").suits(self.typed)
        ):
            self._join_route(draft, new, self.typed["route"])
        if self.form.table == "route" and self.typed.get("rounds_alone"):
            self._clear_thresholds(draft, self.typed["checkpoints"].split())
        new.finish()

    def _join_route(self, draft: Draft, new: NewCheckpoints, route_id: str) -> None:
        route = draft.site.route.get(route_id)
        if route is None:
            raise Refused({"route": "That route has been removed."})
        if self.entry_id and self.entry_id not in route.checkpoints:
            new.put_on(route_id, self.entry_id)
            self.is_changed = True

    def _clear_thresholds(self, draft: Draft, ids: list[str]) -> None:
        for point in map(draft.site.checkpoint.get, ids):
            if point and point.threshold and point.kind.is_walked_to:
                draft.set("checkpoint", point.id, "threshold", None)
                self.is_changed = True

    def _add(self, draft: Draft, new: NewCheckpoints) -> None:
        entries = self.form.entries(draft.site)
        values = changes(self.form, None, self.typed)
        self.position = len(entries)
        if self.form.model is Alarm:
            self._add_alarm(draft, values)
            return
        _refuse_a_twin(self.form, values, entries)
        if self.form.model is Checkpoint:
            self.entry_id = new.add(values)
        else:
            self.entry_id = id_from_name(str(values["name"]), entries)
            draft.add(self.form.table, {"id": self.entry_id} | values)

    def _add_alarm(self, draft: Draft, values: dict[str, object]) -> None:
        """Adds an alarm before any wider one, behind which it could never match."""
        draft.add("alarm", values)
        try:
            alarm = Alarm.model_validate(values)
        except ValidationError:
            return  # the whole file's check says what is wrong
        for position, other in enumerate(draft.site.alarms):
            if shadows(other, alarm) and not shadows(alarm, other):
                draft.move("alarm", self.position, position - self.position)
                self.position = position
                return

    def _change(self, draft: Draft, entry_id: str) -> None:
        entries = self.form.entries(draft.site)
        entry = entries.get(entry_id)
        if entry is None or self.witness.changed_since(self.typed, entry):
            raise Overtaken(draft.site, entry)
        values = changes(self.form, entry, self.typed)
        if isinstance(entry, Checkpoint) and self._would_go_deaf(entry, values):
            values["source"] = entry.name
        self.position = list(entries).index(entry_id)
        self.is_changed = bool(values)
        draft.update(self.form.table, self.position, values)

    def _would_go_deaf(self, point: Checkpoint, values: Mapping[str, object]) -> bool:
        """Whether a new name would unhook a checkpoint from its device.

        With no source it answers to its name, and its device will go on sending the old one.
        """
        is_only_renamed = "name" in values and values.keys().isdisjoint({"source", "device"})
        return is_only_renamed and self.is_heard_by_name(point)


def _refuse_a_twin(form: Form, values: Mapping[str, object], entries: Mapping[str, Any]) -> None:
    """Refuses a second entry with one name. So a form that is sent again from history adds nothing."""
    wanted = (fold(str(values["name"])), fold(str(values.get("area", ""))))
    if any(
        (fold(each.own_name), fold(getattr(each, "area", None) or "")) == wanted for each in entries.values()
    ):
        raise Refused({"name": f"There is already a {form.noun} with this name. Choose another."})


def by_their_fields(
    mistakes: Iterable[Mistake], site: Site, form: Form, position: int, typed: Typed
) -> Refused:
    """Puts the site file's mistakes beside the fields that they are about.

    `position` is that of the form's entry. A change to it can also put another entry in the wrong.
    """
    in_view = {field.key for field in form.fields if field.suits(typed)}
    own = ("site",) if form.table == "site" else (form.table, position)
    by_field: dict[str, str] = {}
    others = []
    for mistake in mistakes:
        if mistake.place[: len(own)] != own:
            others.append(about_its_entry(mistake, site))
            continue
        names = [part for part in mistake.place[len(own) :] if isinstance(part, str)]
        key = ".".join(names[:2] if names[:1] == ["map"] else names[:1])
        if key in in_view:
            by_field.setdefault(key, sentence(mistake))
        else:
            others.append(sentence(mistake))
    return Refused(by_field, tuple(others[:_MOST_SHOWN]))


def about_its_entry(mistake: Mistake, site: Site) -> str:
    form = all_forms().get(str(mistake.place[0])) if mistake.place else None
    if form is None:
        return sentence(mistake)
    entry = form.entries(site).get(mistake.entry_id or "")
    subject = f"The {form.noun} {name_of(entry)}" if entry else f"Another {form.noun}"
    return f"{subject} is in the way. {sentence(mistake)}"


def sentence(mistake: Mistake) -> str:
    return mistake.in_a_form or as_sentence(mistake.text)
