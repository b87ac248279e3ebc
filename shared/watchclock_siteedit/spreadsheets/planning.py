"""Works out what a listing would do to a site, or all that is wrong with it."""

import string
from collections.abc import Callable, Sequence

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.kinds import CHECKPOINT_KINDS
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.phones.tags import new_tag
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Entry, new_token
from watchclock_shared.vocabulary import fold

from .checking import Fault, check_changes, checkpoint_after
from .exporting import exported_cells
from .header import KEYS, SECRET
from .matching import Identity, match_rows
from .plan import Change, Defaults, Plan, Rename
from .plan_words import place_of, say_change, say_default, say_examples, say_notes, say_unread
from .reading import Listing
from .renames import likely_renames
from .sheet import Cell, Problem, Problems, Secrets, one_line
from .values import Directory, Value, name_key, spell, value_of

_IDENTIFYING = ("id", "name", "area")
_LONGEST_CELL = 20_000
_CAN_BE_CLEARED = ("area", "kinds", "threshold", "severity", "duty", "covered_by", "break", "route")


def plan_import(
    listing: Listing, site: Site, defaults: Defaults, is_renamed: Callable[[int], bool] = lambda row: False
) -> Plan:
    """Raises `Problems` unless every row is good. `is_renamed` is asked of each row that may be a rename."""
    return _Planner(listing, site, defaults, is_renamed).plan()


class _Planner:
    """Works out a plan. It goes on past a bad cell, so that every problem is found in one pass."""

    def __init__(
        self, listing: Listing, site: Site, defaults: Defaults, is_renamed: Callable[[int], bool]
    ) -> None:
        self._listing = listing
        self._site = site
        self._defaults = defaults
        self._is_renamed = is_renamed
        self._renames: list[Rename] = []
        self._offered: set[str] = set()  # the ids of the checkpoints in those
        self._blanks: dict[str, list[int]] = {}  # by key, the rows that lack what their checkpoint has
        self._cells = {row.number: cells for row in listing.rows if (cells := listing.cells(row))}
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
        problems = list(header.problems([] if self._listing.sheet else self._listing.rows))
        if not header.names_checkpoints:
            raise Problems(problems, self._secrets)
        # A row that was split in the wrong place would give a false problem for each cell after that.
        for problem in problems:
            self._cells.pop(problem.row or 0, None)
        # A row that is left out is still matched, or its namesake would be taken for its checkpoint.
        unwanted = self._listing.unwanted
        matched = self._changes()
        changes = [change for change in matched if change.row not in unwanted]
        self._faults = [fault for fault in self._faults if fault.row not in unwanted]
        self._renames = [each for each in self._renames if each.row not in unwanted]
        after, faults = check_changes(changes, self._site, {fault.row for fault in self._faults})
        for row, key, text in [*self._faults, *faults]:
            problems.append(Problem(row, key and header.heading(key), text))
        if problems:
            raise Problems(problems, self._secrets)
        real = [change for change in changes if change.does_something]
        only_named = [
            each for each in changes if not self._cells[each.row].keys() & {"id", "device", "source"}
        ]
        notes = [
            *say_unread(self._listing, self._blanks, self._secrets),
            *say_notes(real, self._site, after),
            *say_examples(only_named, self._site),
        ]
        listed = {change.id for change in matched} | self._offered
        return Plan(
            changes=real,
            lines=[say_change(change, self._site, after, self._secrets) for change in real],
            unchanged=len(changes) - len(real),
            default_note=say_default(real, self._defaults, self._site, self._secrets),
            notes=[self._secrets.hide(note) for note in notes],
            renames=self._renames,
            lacking=[
                self._secrets.hide(point.label) for point in self._site.checkpoints if point.id not in listed
            ],
            has_blanks=bool(self._blanks),
        )

    def _changes(self) -> list[Change]:
        identities = [identity for row in self._cells if (identity := self._identity(row))]
        matches = match_rows(identities, self._site, self._site_secrets)
        self._faults += [Fault(row, key, text) for row, (key, text) in matches.doubts.items()]
        matches.ids |= self._offer_renames(identities, matches.ids)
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

    def _offer_renames(self, rows: Sequence[Identity], ids: dict[int, str]) -> dict[int, str]:
        """Notes the likely renames, and gives the ids of the rows for which one is accepted."""
        listed = set(ids.values())
        new = [
            row for row in rows if not row.id and row.row in ids and ids[row.row] not in self._site.checkpoint
        ]
        lacking = [point for point in self._site.checkpoints if point.id not in listed]
        likely = likely_renames(new, lacking, {name_key(row.area) for row in rows if row.area})
        for row in new:
            if point := likely.get(row.row):
                self._offered.add(point.id)
                names = (place_of(point.own_name, point.area), place_of(row.name, row.area))
                self._renames.append(Rename(row.row, *map(self._secrets.hide, names)))
        return {row: point.id for row, point in likely.items() if self._is_renamed(row)}

    def _identity(self, row: int) -> Identity | None:
        cells = self._cells[row]
        texts = dict.fromkeys(_IDENTIFYING, "")
        for key in cells.keys() & texts.keys():
            try:
                texts[key] = "" if _says_none(key, cells[key]) else str(value_of(key, cells[key]))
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
        on_routes = [route.id for route in self._site.routes_through.get(change.id, [])]
        for key in KEYS:
            cell = cells.get(key)
            if (
                cell is None
                and key in _CAN_BE_CLEARED
                and key in self._listing.header.columns
                and exported.get(key)
            ):
                self._blanks.setdefault(key, []).append(change.row)
            if cell is None or cell == exported.get(key):
                continue
            if _says_none(key, cell):
                if key == "route":
                    change.leaves = on_routes
                elif exported.get(key):
                    change.clears.append(key)
                continue
            try:
                value = self._value(key, cell, checkpoints)
            except ValueError as error:
                self._faults.append(Fault(change.row, key, str(error)))
                continue
            if key == "route":
                change.routes = [route for route in value if route not in on_routes]
                change.leaves = [route for route in on_routes if route not in value]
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
        if all(_says_none(key, cells[key]) for key in cells.keys() & {"threshold", "route"}):
            change.takes_default = True
            if self._defaults.route and "route" not in cells:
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


def _says_none(key: str, cell: Cell) -> bool:
    return key in _CAN_BE_CLEARED and isinstance(cell, str) and cell.lower() == "none"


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
