"""Works out what a listing would do to a site, or all that is wrong with it."""

import re
import string
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pydantic import ValidationError

from watchclock_shared.complaints import complaint_about, our_error
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.kinds import CHECKPOINT_KINDS
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.phones.tags import new_tag
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.site.checks import mistakes
from watchclock_shared.site.mistakes import Mistake
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Entry, new_token
from watchclock_shared.vocabulary import fold

from .exporting import exported_cells
from .header import KEYS, SECRET
from .matching import Identity, match_rows
from .plan import Change, Defaults, Plan
from .plan_words import say_change, say_default, say_examples, say_notes
from .reading import Listing
from .sheet import Cell, Problem, Problems, Secrets, one_line
from .values import Directory, Value, name_key, spell, value_of

_IDENTIFYING = ("id", "name", "area")
_LONGEST_CELL = 20_000

_MOST_ON_A_ROUTE = 1000


def plan_import(listing: Listing, site: Site, defaults: Defaults) -> Plan:
    """Raises `Problems` unless every row is good."""
    return _Planner(listing, site, defaults).plan()


class _Planner:
    """Works out a plan. It goes on past a bad cell, so that every problem is found in one pass."""

    def __init__(self, listing: Listing, site: Site, defaults: Defaults) -> None:
        self._listing = listing
        self._site = site
        self._defaults = defaults
        self._cells = {row.number: listing.cells(row) for row in listing.rows}
        self._faults: list[Fault] = []
        self._site_secrets = Secrets([*site.holder, *site.tagged])
        typed = [cells.get(key) for cells in self._cells.values() for key in SECRET]
        self._secrets = Secrets(
            [*site.holder, *site.tagged, *(each for each in typed if isinstance(each, str))]
        )
        self._devices = Directory("device", site.devices)
        self._routes = Directory("route", site.routes)

    def plan(self) -> Plan:
        header = self._listing.header
        problems = list(header.problems(self._listing.rows))
        if not header.names_checkpoints:
            raise Problems(problems, self._secrets)
        # A row that was split in the wrong place would give a false problem for each cell after that.
        for problem in problems:
            self._cells.pop(problem.row or 0, None)
        changes = self._changes()
        after, faults = check_changes(changes, self._site, {fault.row for fault in self._faults})
        for row, key, text in [*self._faults, *faults]:
            problems.append(Problem(row, key and header.heading(key), text))
        if problems:
            raise Problems(problems, self._secrets)
        real = [change for change in changes if change.old is None or change.values or change.routes]
        only_named = [
            each for each in changes if not self._cells[each.row].keys() & {"id", "device", "source"}
        ]
        notes = [*say_notes(real, self._site, after), *say_examples(only_named, self._site)]
        return Plan(
            changes=real,
            lines=[say_change(change, self._site, after, self._secrets) for change in real],
            unchanged=len(changes) - len(real),
            default_note=say_default(real, self._defaults, self._site, self._secrets),
            notes=[self._secrets.hide(note) for note in notes],
        )

    def _changes(self) -> list[Change]:
        identities = [identity for row in self._cells if (identity := self._identity(row))]
        matches = match_rows(identities, self._site, self._site_secrets)
        self._faults += [Fault(row, key, text) for row, (key, text) in matches.doubts.items()]
        named = [
            Entry.model_construct(id=matches.ids[each.row], name=each.name)
            for each in identities
            if each.name and each.row in matches.ids
        ]
        checkpoints = Directory("checkpoint", [*self._site.checkpoints, *named])
        changes = []
        for row in self._cells:
            point_id = matches.ids.get(row, "")
            change = Change(row, point_id, self._site.checkpoint.get(point_id))
            self._fill_in(change, checkpoints)
            if point_id:
                changes.append(change)
        return changes

    def _identity(self, row: int) -> Identity | None:
        cells = self._cells[row]
        texts = dict.fromkeys(_IDENTIFYING, "")
        for key in cells.keys() & texts.keys():
            try:
                texts[key] = str(value_of(key, cells[key]))
            except ValueError:
                return None  # it is reported with the row's other cells
        if not (texts["id"] or texts["name"]):
            self._faults.append(
                Fault(row, "name", "it is empty; give the checkpoint a name, or delete the row")
            )
            return None
        return Identity(row, **texts)

    def _fill_in(self, change: Change, checkpoints: Directory) -> None:
        cells = self._cells[change.row]
        old = change.old
        exported = exported_cells(old, self._site, self._site_secrets) if old else {}
        for key in KEYS:
            cell = cells.get(key)
            if cell is None or cell == exported.get(key):
                continue
            try:
                value = self._value(key, cell, checkpoints)
            except ValueError as error:
                self._faults.append(Fault(change.row, key, str(error)))
                continue
            if key == "route":
                already_on = {route.id for route in self._site.routes_through.get(change.id, [])}
                change.routes = [route for route in value if route not in already_on]
            elif key != "id" and not (old and _is_as_before(old, key, value, has_id="id" in cells)):
                change.values[key] = value
        if old is None:
            self._complete(change, cells)

    def _value(self, key: str, cell: Cell, checkpoints: Directory) -> Value:
        if isinstance(cell, str) and len(cell) > _LONGEST_CELL:
            raise ValueError("it is far too long; shorten it")
        if isinstance(cell, str) and key not in SECRET and self._secrets.hide(cell) != cell:
            raise ValueError("it holds a tag or a token, which must stay secret; take that out")
        value = value_of(key, cell)
        match key:
            case "device":
                return self._devices.id_of(str(value))
            case "route":
                return self._routes.ids_of(str(value))
            case "covered_by":
                return checkpoints.ids_of(str(value))
        return value

    def _complete(self, change: Change, cells: dict[str, Cell]) -> None:
        """Gives a new checkpoint what it cannot do without."""
        values = change.values
        if "name" in values and not str(values["name"]).strip(string.punctuation + " "):
            text = "it is only punctuation, like a ruled line; give the checkpoint a name, or delete the row"
            self._faults.append(Fault(change.row, "name", text))
        kind = CHECKPOINT_KINDS.get(str(values.get("rule")), CHECKPOINT_KINDS["patrol"])
        if kind.is_pinged:
            values.setdefault("token", new_token())
        if not kind.is_a_place:
            return  # no one threshold suits a nightly backup and a lone worker, so the row must say
        if not cells.keys() & {"threshold", "route"}:
            change.takes_default = True
            if self._defaults.route:
                change.routes = [self._defaults.route]
            else:
                values["threshold"] = spell(self._defaults.threshold)
        if "device" not in cells:
            values.setdefault("tag", new_tag())


def choose_defaults(site: Site, threshold: int, route: str | None) -> Defaults:
    """The defaults that were chosen. `route` is an id or a name."""
    try:
        return Defaults(threshold, route and Directory("route", site.routes).id_of(route))
    except ValueError as error:
        raise Refusal(f"The route for new checkpoints cannot be used: {error}") from None


def _is_as_before(old: Checkpoint, key: str, value: Value, has_id: bool) -> bool:
    """Whether the value only spells differently what the checkpoint has already."""
    text = str(value)
    match key:
        case "name" | "area":
            before = old.own_name if key == "name" else old.area
            # With an id to go by, other letter case is a correction. Without, it is the same name.
            return one_line(before or "") == text if has_id else name_key(before or "") == name_key(text)
        case "source":
            before = fold(old.source or "")
            # A spreadsheet drops the zeros from 007, and the device would then never be heard.
            return fold(text) == before or (before.isdecimal() and before.lstrip("0") == text)
        case "duty":
            return [one_line(line).lower() for line in old.duty.lines] == value
    new, _ = checkpoint_after(Change(0, old.id, old, {key: value}))
    return new == old


class Fault(NamedTuple):
    """A problem, before its key has been put as the file's own heading."""

    row: int | None
    key: str | None
    text: str


def checkpoint_after(change: Change) -> tuple[Checkpoint | None, list[Fault]]:
    """The checkpoint as the change leaves it, or else what is wrong with the change's values."""
    try:
        typed = Checkpoint.model_validate({"id": change.id, **change.values})
    except ValidationError as invalid:
        return None, [
            Fault(
                change.row, str(error["loc"][0]), str(our_error(error) or "") or complaint_about("it", error)
            )
            for error in invalid.errors()
        ]
    if change.old is None:
        return typed, []
    return change.old.model_copy(update={name: getattr(typed, name) for name in typed.model_fields_set}), []


def check_changes(
    changes: Sequence[Change], site: Site, bad_rows: Collection[int | None]
) -> tuple[Site, list[Fault]]:
    """The site as they leave it. `bad_rows` have lost a cell, so what they seem to lack is no mistake."""
    faults: list[Fault] = []
    points = dict(site.checkpoint)
    for change in changes:
        point, wrong_values = checkpoint_after(change)
        faults += wrong_values
        # Other rows may name one that is wrong, and they are not wrong for that.
        points[change.id] = point or change.old or Checkpoint.model_construct(id=change.id)
    routes = [_joined(route, changes) for route in site.routes]
    # Not a copy, which would bring along what the site has worked out from its old checkpoints.
    tables = {name: getattr(site, name) for name in Site.model_fields}
    tables.update(checkpoints=list(points.values()), routes=routes)
    after = Site.model_construct(**tables)
    passed_over = {*bad_rows, *(fault.row for fault in faults)} - {None}
    found = list(_route_faults(changes, after))
    # The site file's checks would say the same of those routes again, but not at a row.
    routes_are_done = bool(found)
    by_id = {change.id: change for change in changes}
    for mistake in mistakes(after, need_tokens=True):
        if not (routes_are_done and mistake.place[0] == "route"):
            found.append(_as_fault(mistake, by_id))
    return after, faults + [fault for fault in found if fault.row not in passed_over]


def _joined(route: Route, changes: Sequence[Change]) -> Route:
    joining = [change.id for change in changes if route.id in change.routes]
    return route.model_copy(update={"checkpoints": [*route.checkpoints, *joining]})


def _route_faults(changes: Sequence[Change], after: Site) -> Iterator[Fault]:
    for change in changes:
        is_a_place = after.checkpoint[change.id].kind.is_a_place
        if change.id in after.routes_through and not is_a_place:
            key = "route" if change.routes else "rule"
            yield Fault(
                change.row, key, "a job or a welfare check is not a place, so it cannot be on a route"
            )
    rows = {change.id: change.row for change in changes}
    for route in after.routes:
        if len(route.checkpoints) > _MOST_ON_A_ROUTE:
            text = f"from here on, {route.label} would have over {_MOST_ON_A_ROUTE:,} checkpoints; split it"
            yield Fault(rows[route.checkpoints[_MOST_ON_A_ROUTE]], "route", text)


def _as_fault(mistake: Mistake, changes: dict[str, Change]) -> Fault:
    """The checks speak of the site file's text, which whoever made the spreadsheet need never see."""
    text = re.sub(r"\[\[(\w+)\]\] number \d+", r"another \1", mistake.text)
    text = text.replace('token = "..."', "one").replace(' = "', ' "')
    table, key = mistake.place[0], str(mistake.place[-1])
    change = changes.get(mistake.entry_id or "") if table == "checkpoint" else None
    if change is None:
        return Fault(None, None, f'The import would spoil the {table} "{mistake.entry_id}": {text}')
    return Fault(change.row, key, text)
