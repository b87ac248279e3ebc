"""Adding sites by name, and showing the addresses of those that have yet to join."""

from contextlib import suppress
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.messages import AskSiteMarks, SiteMark
from watchclock_shared.text.counts import counted
from watchclock_siteedit.firms import watch_sites
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.parameters import SEARCH_SECONDS
from watchclock_web.core.context import ask, context
from watchclock_web.features.site_file.editor import site_editor
from watchclock_web.features.site_file.forms.names import read_names
from watchclock_web.features.site_file.forms.pickers import Mistyped

adding_sites = Blueprint("adding_sites", __name__)


@adding_sites.route("/setup/sites", methods=["GET", "POST"])
@needs("admin")
def page() -> ResponseReturnValue:
    error = None
    if request.method == "POST":
        try:
            add_sites(request.form.get("names", ""))
            return redirect("/setup/sites")
        except (Mistyped, Refusal) as refusal:
            error = str(refusal)
    html = render_template(
        "add_sites.html", error=error, waiting=yet_to_join(), obstacle=site_editor().obstacle()
    )
    return html, 400 if error else 200


def add_sites(text: str) -> None:
    """Adds a site for each line. A name that is there already is left as it is."""
    names = read_names(text, "site")
    if not names:
        raise Mistyped("Type at least one name.")
    before = len(context().site.watched_sites)
    site_editor().edit(partial(watch_sites, names))
    added = len(context().site.watched_sites) - before
    known = len(names) - added
    flash(
        f"Added {counted(added, 'site')}."
        + (f" {known:,} {'was' if known == 1 else 'were'} there already." if known else "")
    )


def yet_to_join() -> list[SiteMark]:
    """The sites that have not reported with their present token. The timer may not know the newest yet."""
    marks = {}
    with suppress(Refusal):
        marks = {each.id: each for each in ask(AskSiteMarks(), seconds=SEARCH_SECONDS)}
    every = (
        marks.get(each.id) or SiteMark(each.id, each.label, "silent", None, None, False, False)
        for each in context().site.watched_sites
    )
    return [each for each in every if each.last_heard_at is None or each.token_changed]


def setup_panel() -> str:
    return render_template("setup_sites.html", waiting=yet_to_join()) if context().site.watched_sites else ""
