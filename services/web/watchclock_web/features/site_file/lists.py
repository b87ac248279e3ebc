"""Forms for the site file: their index, and each table's list."""

from functools import partial
from math import ceil

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_shared.vocabulary import fold
from watchclock_siteedit.draft import Draft
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context

from .editor import site_editor
from .entry import form_for, site_entry
from .forms.descriptions.devices import ALARM
from .forms.descriptions.tables import all_forms
from .forms.form import name_of
from .removal import site_removal

site_forms = Blueprint("site_forms", __name__)
site_forms.register_blueprint(site_entry)
site_forms.register_blueprint(site_removal)
_ON_A_PAGE = 50


@site_forms.get("/setup/edit")
@needs("admin")
def index() -> str:
    site = context().site
    counted = [
        (form, len(form.entries(site)))
        for form in all_forms().values()
        if form.entries(site) or not form.added_at
    ]
    return render_template("site_index.html", counted=counted, obstacle=site_editor().obstacle())


@site_forms.get("/setup/edit/<table>")
@needs("admin")
def listing(table: str) -> str:
    form = form_for(table)
    site = context().site
    columns = [form.field(key) for key in form.columns]
    entries = form.entries(site)
    rows = [
        (number, entry_id, name_of(entry), [column.say(entry, site) for column in columns])
        for number, (entry_id, entry) in enumerate(entries.items(), 1)
    ]
    words = fold(request.args.get("find", "")).split()
    found = [row for row in rows if all(word in " ".join([*row[1:3], *row[3]]).casefold() for word in words)]
    pages = max(ceil(len(found) / _ON_A_PAGE), 1)
    page = min(max(request.args.get("page", 1, type=int), 1), pages)
    return render_template(
        "site_list.html",
        form=form,
        columns=columns,
        rows=found[(page - 1) * _ON_A_PAGE : page * _ON_A_PAGE],
        total=len(entries),
        page=page,
        pages=pages,
        obstacle=site_editor().obstacle(),
    )


@site_forms.post("/setup/edit/alarm/entry/<entry_id>/move")
@needs("admin")
def move_alarm(entry_id: str) -> ResponseReturnValue:
    step = -1 if request.form.get("way") == "up" else 1
    try:
        site_editor().edit(partial(_move_alarm, entry_id, request.form.get("number", 0, type=int), step))
    except SiteMistakes:
        raise Refusal(
            "It was not moved: the wider alarm would then match first, and the narrower would never apply",
            409,
        ) from None
    return redirect(url_for("site_forms.listing", table="alarm", page=request.form.get("page", type=int)))


def _move_alarm(entry_id: str, number: int, step: int, draft: Draft) -> None:
    if list(ALARM.entries(draft.site))[number - 1 : number] != [entry_id]:
        raise Refusal("The alarms have changed since that list was shown, so none was moved; look again", 409)
    draft.move("alarm", number - 1, step)
