"""Naming a source that has just been heard."""

import hashlib
from dataclasses import dataclass
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.messages import AskSources
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import fold
from watchclock_siteedit.checkpoints import ON_ROUTE, THRESHOLDS
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import local_path
from watchclock_web.core.context import ask, context
from watchclock_web.features.site_file.editor import site_editor

from .naming import (
    AlreadyNamed,
    Naming,
    Unnamed,
    make_panic_button,
    name_source,
    unnamed_sources,
    usual_watch,
    waiting_for_a_source,
)
from .sources import source_rows

new_sources = Blueprint("new_sources", __name__)
_MOST_SHOWN = 20


@dataclass(frozen=True, kw_only=True)
class Row:
    """One source's form. It has `lines` in its place if the site file cannot be changed from here."""

    unnamed: Unnamed
    watch: str
    lines: str | None


@dataclass(frozen=True, kw_only=True)
class Listing:
    """What setup_new_source_rows.html shows."""

    rows: list[Row]
    total: int
    waiting: list[Checkpoint]
    watches: list[tuple[str, str]]
    trouble: str | None  # why a press would not show now

    @property
    def waiting_digest(self) -> str:
        shown = [(point.id, point.own_name, point.area) for point in self.waiting]
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


@new_sources.get("/setup/sources")
@needs("admin")
def page() -> str:
    return render_template("setup_sources.html", back=local_path("next"))


@new_sources.get("/setup/sources/rows")
@needs("admin")
def rows() -> str:
    """The list of new sources, for setup-sources.js.

    It is asked each second, so it is told whether the site file is read-only.
    """
    most = min(max(request.args.get("most", _MOST_SHOWN, type=int), 1), _MOST_SHOWN)
    listing = list_new_sources(most, "by_hand" in request.args, request.args.get("find", ""))
    return render_template("setup_new_source_rows.html", listing=listing, here=local_path("here"))


@new_sources.post("/setup/sources")
@needs("admin")
def name() -> ResponseReturnValue:
    naming = Naming(
        device=request.form.get("device", ""),
        source=request.form.get("source", ""),
        name=" ".join(request.form.get("name", "").split()),
        existing=request.form.get("existing", ""),
        watch=request.form.get("watch", ""),
    )
    before = context().site
    is_panic = "panic" in request.form
    edit = partial(make_panic_button, naming) if is_panic else partial(name_source, naming, ask(AskSources()))
    try:
        site_editor().edit(edit)
    except AlreadyNamed as already:
        flash(f"That one had just been named {already.point.label}, so nothing more was added.")
    except Refusal as refusal:
        return _refused(naming, refusal), refusal.status
    else:
        if is_panic:
            flash(f"{naming.source} is now a panic button. Its next press raises a critical alert.")
        else:
            _tell_of_checkpoint(naming, before)
    return redirect(local_path("here") or url_for("new_sources.page"))


def _tell_of_checkpoint(naming: Naming, before: Site) -> None:
    point = context().site.checkpoints_at[naming.device, fold(naming.source)][0]
    if point.id in before.checkpoint:
        flash(f"{point.label} now listens to {naming.source}. Its next event there is a visit.")
    else:
        flash(f"{point.label} is now a checkpoint. Its next event is its first visit.")
        if point.kind.is_walked_to:
            session["last_watch"] = naming.watch


@new_sources.app_template_global()
def list_new_sources(most: int, by_hand: bool, find: str = "") -> Listing:
    site = context().site
    trouble = None
    if not context().web.up("ingest"):
        trouble = "Watchclock's ingest is not answering, so a press may not show."
    try:
        sources = ask(AskSources())
    except Refusal:
        sources = []
        trouble = "Watchclock's timer is not answering, so no press can show."
    found = [
        each
        for each in unnamed_sources(sources, site)
        if fold(find) in fold(f"{each.source.source} {site.device[each.source.device].label}")
    ]
    lines = {}
    if by_hand:
        every_row = (row for rows in source_rows(sources, site).values() for row in rows)
        lines = {(row.source.device, row.source.source): row.lines for row in every_row}
    return Listing(
        rows=[
            Row(
                unnamed=each,
                watch=usual_watch(each.defaults, site, session.get("last_watch", "")),
                lines=lines.get((each.source.device, each.source.source)),
            )
            for each in found[:most]
        ],
        total=len(found),
        waiting=waiting_for_a_source(sources, site),
        watches=[
            *((ON_ROUTE + route.id, f"On {route.label}, as its last point") for route in site.routes),
            *((threshold, f"Every {words}") for threshold, words in THRESHOLDS.items()),
        ],
        trouble=trouble,
    )


@new_sources.app_template_global()
def why_site_file_is_fixed() -> str | None:
    return site_editor().obstacle()


def _refused(typed: Naming, refusal: Refusal) -> str:
    """Draws a refused form alone, with what was typed. It still leads to the page that it was on."""
    listing = list_new_sources(0, by_hand=False)
    return render_template(
        "setup_source_refused.html",
        typed=typed,
        refusal=refusal,
        listing=listing,
        here=local_path("here") or url_for("new_sources.page"),
    )
