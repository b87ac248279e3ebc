"""Tries a plan's changes on a copy of the site, and finds what the site file's checks would refuse."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pydantic import ValidationError

from watchclock_shared.complaints import complaint_about, our_error
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.site.checks import mistakes
from watchclock_shared.site.mistakes import Mistake
from watchclock_shared.site.model import Site

from .plan import Change

_MOST_ON_A_ROUTE = 1000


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
    cleared = [
        name for name, field in Checkpoint.model_fields.items() if (field.alias or name) in change.clears
    ]
    changed = {name: getattr(typed, name) for name in (*typed.model_fields_set, *cleared)}
    return change.old.model_copy(update=changed), []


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
    leaving = {change.id for change in changes if route.id in change.leaves}
    staying = [point for point in route.checkpoints if point not in leaving]
    return route.model_copy(update={"checkpoints": [*staying, *joining]})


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
        if not route.checkpoints:
            row = max(change.row for change in changes if route.id in change.leaves)
            yield Fault(
                row, "route", f"that would leave {route.label} with no point; remove that route first"
            )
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
