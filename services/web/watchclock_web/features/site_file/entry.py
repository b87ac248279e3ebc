"""The form for one entry of the site file, and what its script asks for."""

from collections.abc import Callable, Sequence

from flask import Blueprint, current_app, flash, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.messages import AskSources
from watchclock_shared.features.rounds.site import Route, likely_shortest, route_mistakes
from watchclock_shared.features.rounds.words import say_openings
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Table
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import local_path
from watchclock_web.core.context import ask, context, ingest_url

from .editor import site_editor
from .forms.descriptions.places import ROUTE
from .forms.descriptions.tables import all_forms
from .forms.filling import Refused, Witness, blank, changes, filled_in, say_change
from .forms.form import Form, name_of
from .forms.pickers import Typed
from .forms.saving import Overtaken, Saving, by_their_fields, sentence
from .forms.secret_widgets import reveal
from .forms.widgets import UNITS
from .trying_addresses import let_the_page_try_addresses, port_in_use

site_entry = Blueprint("entry", __name__)

_SHOWN = 6


@site_entry.route("/setup/edit/site", methods=["GET", "POST"])
@needs("admin")
def settings() -> ResponseReturnValue:
    let_the_page_try_addresses()
    return _page(all_forms()["site"], context().site.id)


@site_entry.route("/setup/edit/<table>/new", methods=["GET", "POST"])
@needs("admin")
def add(table: str) -> ResponseReturnValue:
    return _page(form_for(table), None)


@site_entry.route("/setup/edit/<table>/entry/<entry_id>", methods=["GET", "POST"])
@needs("admin")
def change(table: str, entry_id: str) -> ResponseReturnValue:
    return _page(form_for(table), entry_id)


@site_entry.post("/setup/edit/<table>/entry/<entry_id>/secret")
@needs("admin")
def secret(table: str, entry_id: str) -> ResponseReturnValue:
    site = context().site
    entry = entry_in(all_forms()["site"] if table == "site" else form_for(table), entry_id)
    secrets = reveal(entry, request.form.get("key", ""), site, ingest_url())
    return render_template("site_secret.html", secrets=secrets)


@site_entry.post("/setup/edit/route/rounds")
@needs("admin")
def rounds() -> ResponseReturnValue:
    shortest = likely_shortest(request.form.get("points", 0, type=int))
    try:
        return jsonify(
            rounds=next_rounds(Typed(request.form), context().site, context().web.host.clock.now()),
            shortest=shortest // MINUTE if shortest else None,
        )
    except Refused as refused:
        key, words = next(iter(refused.by_field.items()))
        return jsonify(rounds=[], mistake=f"{all_forms()['route'].field(key).label}: {words}")


def form_for(table: str) -> Form:
    """The form of a table that has any number of entries."""
    if table == "site" or table not in all_forms():
        raise Refusal("There is no such form", 404)
    return all_forms()[table]


def entry_in(form: Form, entry_id: str) -> Table:
    entry = form.entries(context().site).get(entry_id)
    if entry is None:
        raise Refusal(f"There is no such {form.noun}; it may have been removed", 404)
    return entry


def witness_for(form: Form) -> Witness:
    return Witness(form, f"forms {current_app.secret_key!r}".encode())


def _page(form: Form, entry_id: str | None) -> ResponseReturnValue:
    if request.method == "POST":
        return _save(
            form,
            entry_id,
            Typed([*request.form.items(multi=True), ("port_in_use", str(port_in_use() or ""))]),
        )
    if entry_id is None:
        return _draw(form, None, blank(form, Typed(request.args)))
    entry = entry_in(form, entry_id)
    typed = filled_in(form, entry)
    typed["seen"] = witness_for(form).seen(entry)
    return _draw(form, entry_id, typed)


def _save(form: Form, entry_id: str | None, typed: Typed) -> ResponseReturnValue:
    try:
        saving = Saving(witness_for(form), typed, entry_id, _is_heard_by_name(form, entry_id, typed))
        site_editor().edit(saving.apply)
    except Overtaken as overtaken:
        return _draw_overtaken(form, entry_id, typed, overtaken), 409
    except Refused as refused:
        return _draw(form, entry_id, typed, refused), 400
    except SiteMistakes as found:
        placed = by_their_fields(found.mistakes, context().site, form, saving.position, typed)
        return _draw(form, entry_id, typed, placed), 400
    except Refusal as refusal:
        return _draw(form, entry_id, typed, Refused({}, (f"{refusal}.",))), refusal.status
    return _go_on(saving, is_new=entry_id is None)


def _is_heard_by_name(form: Form, entry_id: str | None, typed: Typed) -> Callable[[Checkpoint], bool]:
    """Tells whether a checkpoint's device sends its name as the source.

    The timer is asked now, since the edit runs on a thread that cannot ask. Few renamings need it.
    """
    point = form.entries(context().site).get(entry_id or "")
    answers_to_name = isinstance(point, Checkpoint) and point.answers_to_name
    is_renamed = answers_to_name and typed.get("name") != getattr(point, "name", None)
    heard = {(each.device, fold(each.source)) for each in ask(AskSources())} if is_renamed else set()
    return lambda point: (point.device, fold(point.own_name)) in heard


def _go_on(saving: Saving, is_new: bool) -> ResponseReturnValue:
    """Leads on after a save: to the list, unless a new secret must now be taken to a device or printed."""
    form = saving.form
    entries = list(form.entries(context().site).items())
    entry_id, entry = entries[min(saving.position, len(entries) - 1)]
    name = name_of(entry)
    flash(f"Added {name}." if is_new else f"Saved {name}." if saving.is_changed else "Nothing was changed.")
    if way_back := local_path("next"):
        return redirect(way_back)
    if any(saving.typed.get(key) == "new" and getattr(entry, key, None) for key in ("token", "tag")):
        return redirect(url_for(".change", table=form.table, entry_id=entry_id))
    return redirect(_list_of(form))


def _list_of(form: Form) -> str:
    return (
        url_for("site_forms.index")
        if form.table == "site"
        else url_for("site_forms.listing", table=form.table)
    )


def _draw_overtaken(form: Form, entry_id: str | None, typed: Typed, overtaken: Overtaken) -> str:
    entry = overtaken.entry
    if entry is None:
        happened = "changed or removed" if form.table == "alarm" else "removed"
        words = f"Someone else has {happened} this {form.noun}. Save to add it as a new one."
        return _draw(form, None, typed, Refused({}, (words,)), site=overtaken.site)
    witness = witness_for(form)
    meanwhile = [say_change(field, entry, overtaken.site) for field in witness.changed_since(typed, entry)]
    merged = witness.brought_up_to_date(typed, entry)
    return _draw(form, entry_id, merged, meanwhile=meanwhile, site=overtaken.site)


def _draw(
    form: Form,
    entry_id: str | None,
    typed: Typed,
    refused: Refused | None = None,
    meanwhile: Sequence[str] = (),
    site: Site | None = None,
) -> str:
    """Draws the form. `site` is given if the file is known to be ahead of the site in force."""
    site = site or context().site
    entry = form.entries(site).get(entry_id or "")
    way_back = local_path("next")
    return render_template(
        "site_entry.html",
        form=form,
        edited=site,
        entry=entry,
        entry_id=entry_id if entry else None,
        name=name_of(entry) if entry else None,
        typed=typed,
        mistakes=refused.by_field if refused else {},
        problems=refused.others if refused else (),
        meanwhile=meanwhile,
        obstacle=site_editor().obstacle(),
        action=request.path if entry else url_for(".add", table=form.table),
        way_back=way_back,
        back=way_back or _list_of(form),
        UNITS=UNITS,
    )


def next_rounds(typed: Typed, site: Site, now: int) -> list[str]:
    """The rounds that a route's form would give, while it is being filled in.

    It raises `Refused` for a timetable that could not be saved. Name and checkpoints do not matter.
    """
    whole = typed.copy()
    whole["name"] = whole["checkpoints"] = "any"
    try:
        route = Route.model_validate({"id": "any"} | changes(ROUTE, None, whole))
    except ValidationError:  # the other fields' own widgets have checked them
        raise Refused({"times": "There can be from 1 to 1,000 rounds."}) from None
    for mistake in route_mistakes(route, site):
        if mistake.place != ("checkpoints",):
            raise Refused({str(mistake.place[0]): sentence(mistake)})
    return say_openings(route, site, now, _SHOWN)
