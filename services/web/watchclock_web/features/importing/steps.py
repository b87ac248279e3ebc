"""The steps of an import: taking the file, showing what it would do, and saving that."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from flask import Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.time.durations import HOUR, parse_duration
from watchclock_siteedit.checkpoints import ON_ROUTE, THRESHOLDS
from watchclock_siteedit.draft import Draft
from watchclock_siteedit.spreadsheets import LARGEST_FILE
from watchclock_siteedit.spreadsheets.exporting import export
from watchclock_siteedit.spreadsheets.header import KEYS
from watchclock_siteedit.spreadsheets.plan import USUAL_THRESHOLD, Plan
from watchclock_siteedit.spreadsheets.planning import choose_defaults, plan_import
from watchclock_siteedit.spreadsheets.reading import Listing, choose_listing, read_listings
from watchclock_siteedit.spreadsheets.sheet import MOST_ROWS, Problems, Secrets
from watchclock_siteedit.spreadsheets.values import spell
from watchclock_web.core.api.inputs import local_path
from watchclock_web.core.context import context
from watchclock_web.features.site_file.editor import site_editor

T = TypeVar("T")
_QUEUE_SECONDS = 20
_LONGEST_QUERY = 2000
_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
KEPT_FOR = HOUR
MOST_KEPT = 10


def import_page() -> ResponseReturnValue:
    if request.method != "POST":
        return _render(obstacle=site_editor().obstacle())
    try:
        return _go_on() if "preview" in request.form else _take_file()
    except Refusal as refusal:
        return _render(refusal=refusal), refusal.status


def download() -> Response:
    format = request.args.get("format", "csv").lower()
    if format not in _MEDIA_TYPES:
        raise Refusal("The format must be csv or xlsx")
    site = context().site
    headers = {"Content-Disposition": f'attachment; filename="{site.id}-checkpoints.{format}"'}
    content = _off_the_loop(partial(export, site, format))
    return Response(content, mimetype=_MEDIA_TYPES[format], headers=headers)


def _take_file() -> ResponseReturnValue:
    file = request.files.get("file")
    if not file:
        raise Refusal("Choose a file first")
    listings = _off_the_loop(lambda: read_listings(file.read(LARGEST_FILE + 1)))
    return _preview(Shown(Upload(file.filename or "", listings), sheet="", default=spell(USUAL_THRESHOLD)))


def _go_on() -> ResponseReturnValue:
    form = request.form
    shown = context().part(Previews).get(form["preview"], _now())
    if shown is None:
        raise Refusal("That preview is no longer kept, so nothing was imported; choose the file again", 409)
    wanted = _with_choices(shown)
    if "again" in form or "all" in form or shown.plan is None:
        return _preview(wanted)
    if wanted != shown:
        return _preview(wanted, Refusal("You changed a choice, so nothing is imported yet; look again", 409))
    if any(each.row not in shown.renamed for each in shown.plan.renames):
        return _preview(wanted, Refusal("Say of each likely rename whether it is one, and then import", 409))
    try:
        site_editor().edit(shown.plan.apply, shown.based_on)
    except Refusal as refusal:
        return _preview(wanted, refusal)
    flash(shown.plan.summary(is_done=True))
    labels = " ".join(shown.plan.new_labels)
    to_print = "all" if len(labels) > _LONGEST_QUERY else labels or None
    return redirect(local_path("next") or url_for("importing.page", labels=to_print))


@dataclass(frozen=True)
class Upload:
    """A file that could be read."""

    name: str
    listings: list[Listing]


@dataclass(frozen=True)
class Shown:
    """One preview of an upload. It has no plan if the file, so read, could not be imported."""

    upload: Upload
    sheet: str
    default: str
    header_row: int | None = None  # where the admin has said
    columns: dict[int, str] = field(default_factory=dict)  # what each holds, where the admin has said
    renamed: dict[int, bool] = field(default_factory=dict)  # his answer for each row that may be a rename
    unwanted: frozenset[int] = frozenset()  # the rows that he has left out
    listing: Listing | None = field(default=None, compare=False)
    plan: Plan | None = field(default=None, compare=False)
    based_on: str | None = field(default=None, compare=False)


def _with_choices(shown: Shown) -> Shown:
    """What the form asks for now. Columns belong to a sheet, and rows are read by the columns."""
    form = request.form
    wanted = Shown(shown.upload, form.get("sheet", shown.sheet), form.get("default", shown.default))
    if wanted.sheet != shown.sheet or shown.listing is None:
        return wanted
    header = shown.listing.header
    if (header_row := form.get("header-row", header.row.number, type=int)) != header.row.number:
        return replace(wanted, header_row=header_row)
    wanted = replace(wanted, header_row=shown.header_row)
    sent = {column: form.get(f"column-{column}") for column in header.headings}
    changed = {column: key for column, key in sent.items() if key not in (None, header.keys.get(column, ""))}
    # A key that is given to another column leaves the one that had it.
    columns = {column: "" if key in changed.values() else key for column, key in shown.columns.items()}
    columns |= {column: key or "" for column, key in changed.items()}
    rows = [each.row for each in shown.plan.renames] if shown.plan and not changed else []
    answers = {row: form.get("all") or form.get(f"rename-{row}") for row in rows}
    renamed = {row: answer == "renamed" for row, answer in answers.items() if answer}
    return replace(
        wanted, columns=columns, renamed=renamed, unwanted=frozenset(form.getlist("leave-out", type=int))
    )


def _preview(shown: Shown, refusal: Refusal | None = None) -> ResponseReturnValue:
    """Draws what an import would do. `refusal` is why an earlier preview of the same file was not saved."""
    try:
        listing = choose_listing(shown.upload.listings, shown.sheet)
        listing = listing.with_header_in(shown.header_row).with_columns(shown.columns)
        listing = replace(listing, unwanted=shown.unwanted)
        shown = replace(shown, listing=listing)
        shown = _with_plan(shown, listing)
    except Refusal as obstacle:
        refusal = obstacle
    if shown.plan and not shown.plan.changes:
        refusal = None  # as when Import is pressed a second time: all that was asked for is so
    key = context().part(Previews).keep(shown, _now())
    return _render(shown=shown, key=key, refusal=refusal), refusal.status if refusal else 200


def _with_plan(shown: Shown, listing: Listing) -> Shown:
    route = shown.default.removeprefix(ON_ROUTE) if shown.default.startswith(ON_ROUTE) else None
    if not route and shown.default not in THRESHOLDS:
        raise Refusal("Choose what new checkpoints get from the list")
    threshold = USUAL_THRESHOLD if route else parse_duration(shown.default)
    plans: list[Plan] = []

    def change(draft: Draft) -> None:
        # The plan is made here, so that it is true of the very version that the preview is based on.
        defaults = choose_defaults(draft.site, threshold, route)
        plans.append(plan_import(listing, draft.site, defaults, lambda row: shown.renamed.get(row, False)))
        plans[0].apply(draft)

    based_on = site_editor().preview(change).based_on
    return replace(shown, plan=plans[0], based_on=based_on)


def _render(
    *, shown: Shown | None = None, key: str = "", refusal: Refusal | None = None, obstacle: str | None = None
) -> str:
    defaults = [(value, f"A visit at least every {words}") for value, words in THRESHOLDS.items()]
    defaults += [(ON_ROUTE + route.id, f"A place on {route.label}") for route in context().site.routes]
    return render_template(
        "import.html",
        shown=shown,
        key=key,
        obstacle=obstacle,
        refusal=refusal,
        problems=refusal if isinstance(refusal, Problems) else None,
        defaults=defaults,
        without_secrets=Secrets(context().site.secrets).hide,
        keys=[(key, key.replace("_", " ").capitalize()) for key in KEYS],
        here=url_for("importing.page", next=local_path("next")),
        way_back=local_path("next"),
        limits=f"{LARGEST_FILE >> 20} MB and {MOST_ROWS:,} rows",
    )


def _off_the_loop(work: Callable[[], T]) -> T:
    return context().threads("spreadsheets").run(work, _QUEUE_SECONDS)


def _now() -> int:
    return context().web.host.clock.running()


class Previews:
    """The previews that wait for their admin's word.

    They stay here, and not in the page, since a file may hold tags. It is for the event loop's thread.
    """

    def __init__(self) -> None:
        self._kept: dict[str, tuple[int, Shown]] = {}

    def keep(self, shown: Shown, now: int) -> str:
        """Gives the key by which the page can ask for it."""
        key = secrets.token_urlsafe(16)
        self._kept[key] = (now, shown)
        self._forget_old(now)
        return key

    def get(self, key: str, now: int) -> Shown | None:
        self._forget_old(now)
        _, shown = self._kept.get(key, (now, None))
        return shown

    def _forget_old(self, now: int) -> None:
        newest = list(self._kept.items())[-MOST_KEPT:]
        self._kept = {key: (at, shown) for key, (at, shown) in newest if now - at < KEPT_FOR}
