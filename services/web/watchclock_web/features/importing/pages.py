"""Importing and exporting checkpoints."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.time.durations import parse_duration
from watchclock_siteedit.checkpoints import ON_ROUTE, THRESHOLDS
from watchclock_siteedit.draft import Draft
from watchclock_siteedit.spreadsheets.exporting import export
from watchclock_siteedit.spreadsheets.plan import USUAL_THRESHOLD, Plan
from watchclock_siteedit.spreadsheets.planning import choose_defaults, plan_import
from watchclock_siteedit.spreadsheets.reading import choose_listing, read_listings
from watchclock_siteedit.spreadsheets.sheet import LARGEST_FILE, MOST_ROWS, Problems
from watchclock_siteedit.spreadsheets.values import spell
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.endpoints import takes_uploads
from watchclock_web.core.context import context
from watchclock_web.core.way_back import local_path
from watchclock_web.features.site_file.editor import site_editor

from .previews import Previews, Shown, Upload

T = TypeVar("T")
importing = Blueprint("importing", __name__)
_QUEUE_SECONDS = 20
_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# A browser takes "//host" and "/\host" for another site, and drops any tab or line break between the two.


@importing.route("/setup/import", methods=["GET", "POST"])
@needs("admin")
@takes_uploads(LARGEST_FILE + 64 * 1024)  # with room for the form around the file
def page() -> ResponseReturnValue:
    if request.method != "POST":
        return _render(obstacle=site_editor().obstacle())
    try:
        return _go_on() if "preview" in request.form else _take_file()
    except Refusal as refusal:
        return _render(refusal=refusal), refusal.status


@importing.get("/setup/export")
@needs("admin")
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
    wanted = Shown(shown.upload, form.get("sheet", shown.sheet), form.get("default", shown.default))
    if "again" in form or shown.plan is None:
        return _preview(wanted)
    if (wanted.sheet, wanted.default) != (shown.sheet, shown.default):
        return _preview(wanted, Refusal("You changed a choice, so nothing is imported yet; look again", 409))
    try:
        site_editor().edit(shown.plan.apply, shown.based_on)
    except Refusal as refusal:
        return _preview(wanted, refusal)
    flash(shown.plan.summary(is_done=True))
    return redirect(local_path("next") or url_for("importing.page", labels=shown.plan.new_labels or None))


def _preview(shown: Shown, refusal: Refusal | None = None) -> ResponseReturnValue:
    """`refusal` is why an earlier preview of the same file was not saved."""
    try:
        shown = _with_plan(shown)
    except Refusal as obstacle:
        refusal = obstacle
    if shown.plan and not shown.plan.changes:
        refusal = None  # as when Import is pressed a second time: all that was asked for is so
    key = context().part(Previews).keep(shown, _now())
    return _render(shown=shown, key=key, refusal=refusal), refusal.status if refusal else 200


def _with_plan(shown: Shown) -> Shown:
    listing = choose_listing(shown.upload.listings, shown.sheet)
    route = shown.default.removeprefix(ON_ROUTE) if shown.default.startswith(ON_ROUTE) else None
    if not route and shown.default not in THRESHOLDS:
        raise Refusal("Choose what new checkpoints get from the list")
    threshold = USUAL_THRESHOLD if route else parse_duration(shown.default)
    plans: list[Plan] = []

    def change(draft: Draft) -> None:
        # The plan is made here, so that it is true of the very version that the preview is based on.
        plans.append(plan_import(listing, draft.site, choose_defaults(draft.site, threshold, route)))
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
        here=url_for("importing.page", next=local_path("next")),
        way_back=local_path("next"),
        limits=f"{LARGEST_FILE >> 20} MB and {MOST_ROWS:,} rows",
    )


def _off_the_loop(work: Callable[[], T]) -> T:
    return context().threads("spreadsheets").run(work, _QUEUE_SECONDS)


def _now() -> int:
    return context().web.host.clock.running()
