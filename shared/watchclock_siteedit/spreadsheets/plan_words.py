"""Says what an import would do."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.site.cautions import warnings
from watchclock_shared.site.examples import untouched_points
from watchclock_shared.site.model import Site
from watchclock_shared.text.counts import counted

from .exporting import as_text
from .header import SECRET
from .plan import Change, Defaults, Line
from .reading import Listing, say_row
from .sheet import Secrets, one_line
from .values import name_key, some, spell

_MOST_WARNINGS = 5


def say_change(change: Change, before: Site, after: Site, secrets: Secrets) -> Line:
    point = after.checkpoint[change.id]
    return Line(
        row=change.row,
        is_new=change.old is None,
        name=secrets.hide(one_line(point.own_name)),
        id=secrets.hide(point.id),
        details=[secrets.hide(detail) for detail in _details(change, before, after)],
    )


def say_default(changes: Sequence[Change], defaults: Defaults, site: Site, secrets: Secrets) -> str | None:
    count = sum(change.takes_default for change in changes)
    if not count:
        return None
    if defaults.route:
        given = f"a place on {secrets.hide(site.route[defaults.route].label)}"
    else:
        given = f"a threshold of {spell(defaults.threshold)}"
    return f"The default for {counted(count, 'new checkpoint')} with no threshold and no route is {given}."


def place_of(name: str, area: str | None) -> str:
    return one_line(f"{name} ({area})" if area else name)


def say_unread(listing: Listing, blanks: Mapping[str, list[int]], secrets: Secrets) -> Iterator[str]:
    """What in the file has no effect. `blanks` has, by key, the rows with an empty cell where a value is."""
    if columns := list(listing.header.left_out(listing.rows)):
        yield f"Left out: {some(columns)}."
    above = [row for row in listing.top_rows if row.number < listing.header.row.number]
    for rows, why in (
        (above, "as standing above the headings"),
        ([row for row in listing.rows if not listing.cells(row)], "as naming no checkpoint"),
    ):
        starts = [shorten(secrets.hide(say_row(row)), 40, placeholder="…") for row in rows]
        if named := [f"{row.number} ({start})" for row, start in zip(rows, starts, strict=True)]:
            yield f"Left out, {why}: {_rows(named)}."
    for key, numbers in blanks.items():
        yield (
            f"An empty cell changes nothing, so the {key.replace('_', ' ')} stays as it is in "
            f'{_rows(list(map(str, numbers)))}. Type "none" there to take it away.'
        )


def say_notes(changes: Sequence[Change], before: Site, after: Site) -> Iterator[str]:
    """What is allowed, but may not be what was meant."""
    if labels := sum("tag" in change.values for change in changes):
        yield (
            f"{counted(labels, 'label')} must be printed and put up. "
            "A checkpoint is watched from the moment that it is imported."
        )
    moved = [str(each.row) for each in changes if each.old and each.old.area and "area" in each.values]
    if moved:
        yield (
            f"A checkpoint moves to another area in {_rows(moved)}. "
            "If it is a second one of that name, list both."
        )
    places = {point.id: (name_key(point.own_name), name_key(point.area or "")) for point in after.checkpoints}
    sharing = Counter(places.values())
    if twins := [str(each.row) for each in changes if each.old is None and sharing[places[each.id]] > 1]:
        yield f"A new checkpoint has the same name and area as another in {_rows(twins)}."
    known = set(warnings(before))
    fresh = [
        text for text in warnings(after) if text not in known and text.startswith(("Checkpoint", "The kind"))
    ]
    yield from fresh[:_MOST_WARNINGS]
    if len(fresh) > _MOST_WARNINGS:
        yield f"There are {len(fresh) - _MOST_WARNINGS:,} more such warnings."


def say_examples(changes: Sequence[Change], site: Site) -> Iterator[str]:
    """Tells of rows that are about the starter's example points.

    Whoever lists a North Gate of their own expects a label for it, and may remove the examples next.
    """
    examples = {point.id for point in untouched_points(site)}
    if rows := [str(each.row) for each in changes if each.id in examples and "tag" not in each.values]:
        yield (
            f"An example that Watchclock came with has the same name as {_rows(rows)}, so no new checkpoint "
            "or label is made there. To get those, remove that example in Setup, and import again."
        )


def _details(change: Change, before: Site, after: Site) -> Iterator[str]:
    old = _with_names(change.old, before) if change.old else {}
    new = _with_names(after.checkpoint[change.id], after)
    default = " (default)" if change.takes_default else ""
    for key in change.values:
        word = key.replace("_", " ")
        if key in SECRET:
            yield _secret_detail(key, is_replaced=bool(getattr(change.old, key, None)))
        elif change.old:
            yield f"{word} {old[key] or 'not set'} → {new[key]}"
        elif key != "name":
            yield f"{word} {new[key]}{default if key == 'threshold' else ''}"
    for key in change.clears:
        yield f"{key.replace('_', ' ')} {old[key]} → not set"
    for route in change.leaves:
        yield f"leaves {after.route[route].label}"
    for route in change.routes:
        yield f"joins {after.route[route].label}{default}"


def _with_names(point: Checkpoint, site: Site) -> dict[str, str]:
    """Its cells, with names in place of other entries' ids."""
    return as_text(point, site) | {
        "device": one_line(site.device[point.device].label) if point.device else "",
        "covered_by": one_line("; ".join(site.checkpoint[each].label for each in point.covered_by)),
    }


def _rows(numbers: Sequence[str]) -> str:
    return f"{'row' if len(numbers) == 1 else 'rows'} {some(numbers)}"


def _secret_detail(key: str, is_replaced: bool) -> str:
    if key == "tag":
        return "tag replaced, so its old label stops working" if is_replaced else "a label to print"
    return "token replaced, so its old address stops working" if is_replaced else "a new token"
