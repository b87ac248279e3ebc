"""Removing an entry of the site file, after saying what depends on it."""

import hashlib
from collections.abc import Sequence
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Table
from watchclock_shared.text.counts import say_some
from watchclock_siteedit.draft import Draft
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context

from .editor import site_editor
from .entry import entry_in, form_for, witness_for
from .forms.filling import Witness
from .forms.form import Form, name_of
from .forms.pickers import Mistyped, Typed
from .forms.removal import plan_removal
from .forms.saving import Overtaken, about_its_entry
from .forms.widgets import UNITS, Duration

site_removal = Blueprint("removal", __name__)
_CHANGED = "This, or something that depends on it, has just changed, so nothing was removed. Read this again."
_MOST_SHOWN = 10


@site_removal.route("/setup/edit/<table>/entry/<entry_id>/remove", methods=["GET", "POST"])
@needs("admin")
def remove(table: str, entry_id: str) -> ResponseReturnValue:
    form = form_for(table)
    site = context().site
    if request.method != "POST":
        typed = Typed({"stranded": "keep", "threshold": "60", "threshold.unit": "m"})
        return _ask(form, site, entry_in(form, entry_id), typed)
    typed = Typed(request.form)
    entry = form.entries(site).get(entry_id)
    try:
        site_editor().edit(partial(_remove, witness_for(form), entry_id, typed))
    except Overtaken as overtaken:
        if overtaken.entry:
            return _ask(form, overtaken.site, overtaken.entry, typed, [_CHANGED]), 409
        flash(f"That {form.noun} had already been removed.")
    except SiteMistakes as found:
        problems = [about_its_entry(mistake, site) for mistake in found.mistakes[:_MOST_SHOWN]]
        return _ask(form, site, entry_in(form, entry_id), typed, problems), 400
    except Mistyped as mistake:
        return _ask(form, site, entry_in(form, entry_id), typed, gap_mistake=str(mistake)), 400
    except Refusal as refusal:
        return _ask(form, site, entry_in(form, entry_id), typed, [f"{refusal}."]), refusal.status
    else:
        flash(f"Removed {name_of(entry) if entry else 'it'}. Its history is kept.")
    return redirect(url_for("site_forms.listing", table=table))


def _remove(witness: Witness, entry_id: str, typed: Typed, draft: Draft) -> None:
    entry = witness.form.entries(draft.site).get(entry_id)
    if entry is None or typed.get("seen") != _seen(witness, draft.site, entry):
        raise Overtaken(draft.site, entry)
    keeps = typed.get("stranded") != "remove"
    threshold = None
    if keeps and witness.form.table == "route" and plan_removal(draft.site, entry).stranded:
        threshold = Duration().read("threshold", typed, None)
        if threshold is None:
            raise Mistyped("Say how long each may go with no visit.")
    plan_removal(draft.site, entry, keeps, threshold).apply(draft)


def _seen(witness: Witness, site: Site, entry: Table) -> str:
    """A digest of the entry, and of whatever the admin was told would follow from removing it."""
    widest = plan_removal(site, entry, keep_stranded=False)
    told = (witness.seen(entry), widest.consequences, [point.id for point in widest.stranded])
    return hashlib.sha256(repr(told).encode()).hexdigest()


def _ask(
    form: Form, site: Site, entry: Table, typed: Typed, problems: Sequence[str] = (), gap_mistake: str = ""
) -> str:
    plan = plan_removal(site, entry)
    widest = plan_removal(site, entry, keep_stranded=False)
    return render_template(
        "site_removal.html",
        form=form,
        name=name_of(entry),
        consequences=plan.consequences,
        stranded=say_some([point.label for point in plan.stranded], _MOST_SHOWN),
        if_removed_too=[line for line in widest.consequences if line not in plan.consequences],
        seen=_seen(witness_for(form), site, entry),
        typed=typed,
        problems=problems,
        gap_mistake=gap_mistake,
        obstacle=site_editor().obstacle(),
        UNITS=UNITS,
    )
