"""Which checkpoint each row is about: by its id, or else by its name and, if need be, its area."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.site.examples import ids_taken
from watchclock_shared.site.model import Site
from watchclock_siteedit.checkpoints import id_from_name

from .sheet import Secrets
from .values import name_key, some


@dataclass(frozen=True)
class Identity:
    """What a row says of which checkpoint it is. What it does not say is empty."""

    row: int
    id: str
    name: str
    area: str


@dataclass
class Matches:
    """Which checkpoint each row is about, or why that is in doubt.

    An id that the site does not have is that of a new checkpoint.
    """

    ids: dict[int, str] = field(default_factory=dict)
    doubts: dict[int, tuple[str, str]] = field(default_factory=dict)  # the key at fault, and why


def match_rows(rows: Sequence[Identity], site: Site, secrets: Secrets) -> Matches:
    matches = Matches()
    _match_ids(rows, matches)
    claimed = set(matches.ids.values())
    unclaimed: dict[str, list[Checkpoint]] = {}
    for point in site.checkpoints:
        if point.id not in claimed:
            unclaimed.setdefault(name_key(secrets.hide(point.own_name)), []).append(point)
    namesakes: dict[str, list[Identity]] = {}
    for row in rows:
        known = site.checkpoint.get(row.id)
        if known:
            row = Identity(row.row, row.id, row.name or known.own_name, row.area or known.area or "")
        namesakes.setdefault(name_key(secrets.hide(row.name)), []).append(row)

    taken = claimed | ids_taken(site)
    for name, group in namesakes.items():
        # A checkpoint with no name goes by its id, so "North Gate" finds north-gate.
        points = unclaimed.pop(name, None) or _nameless(name, unclaimed, namesakes)
        for row in _match_namesakes(group, points, matches):
            has_namesake = len(group) > 1 or bool(points)
            new_id = id_from_name(f"{row.area} {row.name}" if has_namesake else row.name, taken)
            matches.ids[row.row] = new_id
            taken.add(new_id)
    return matches


def _match_ids(rows: Sequence[Identity], matches: Matches) -> None:
    first_with: dict[str, int] = {}
    for row in rows:
        if not row.id:
            continue
        first = first_with.setdefault(row.id, row.row)
        if first == row.row:
            matches.ids[row.row] = row.id
        else:
            matches.doubts[row.row] = ("id", f"row {first} has the same id; keep one, or give each its own")


def _nameless(
    name: str, unclaimed: dict[str, list[Checkpoint]], namesakes: dict[str, list[Identity]]
) -> list[Checkpoint]:
    as_id = id_from_name(name, ())
    return [] if as_id in namesakes else [point for point in unclaimed.pop(as_id, []) if not point.name]


def _match_namesakes(group: list[Identity], points: list[Checkpoint], matches: Matches) -> list[Identity]:
    """Matches the rows and checkpoints of one name. It gives back the rows that are new and have no id."""
    unmatched = []
    for row in _told_apart(group, matches):
        fitting = [point for point in points if not row.area or _same(point.area or "", row.area)]
        if len(fitting) == 1:
            matches.ids[row.row] = fitting[0].id
        elif fitting:
            matches.doubts[row.row] = _could_be(fitting)
        else:
            unmatched.append(row)
    matched = {matches.ids.get(row.row) for row in group}
    spare = [point for point in points if point.id not in matched]
    # These rows have an area that no checkpoint of their name has. Each is new, or else it has moved.
    with_no_area = [point for point in spare if not point.area]
    could_have_moved = spare if len(group) == len(points) == 1 else with_no_area
    if not could_have_moved:
        return unmatched
    if len(unmatched) == len(could_have_moved) == 1:
        matches.ids[unmatched[0].row] = could_have_moved[0].id
    else:
        matches.doubts |= {row.row: _could_be(could_have_moved) for row in unmatched}
    return []


def _told_apart(group: list[Identity], matches: Matches) -> list[Identity]:
    """The rows with no id that no other row could be taken for. Rows with an id have the first claim."""
    distinct = []
    first_in: dict[str, int] = {}  # by area
    for row in sorted(group, key=lambda row: (not row.id, not row.area)):
        area = name_key(row.area)
        # An empty cell says nothing, so a row with no area could be in any.
        rival = first_in.get(area, first_in.get("")) if area else next(iter(first_in.values()), None)
        first_in.setdefault(area, row.row)
        if row.id:
            continue
        if rival and not area and first_in[""] == row.row:
            matches.doubts[row.row] = ("area", f"it is empty, and row {rival} has the same name; fill it in")
        elif rival:
            remedy = "delete one, or give each its own area or id"
            matches.doubts[row.row] = ("name", f"row {rival} has the same name; {remedy}")
        else:
            distinct.append(row)
    return sorted(distinct, key=lambda row: row.row)


def _could_be(points: list[Checkpoint]) -> tuple[str, str]:
    listed = some(f"{point.id} (in {point.area})" if point.area else point.id for point in points)
    return "name", f"this name is ambiguous; add a column for the area or id, to say which is meant: {listed}"


def _same(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)
