"""The guided start, a step to a page. Each step saves its own answer, so it can be left at any point."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from flask import Blueprint, flash, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from watchclock_shared.features.phones.tags import means_this_computer
from watchclock_shared.site.examples import STARTER_NAME, has_starters_zone, untouched_box, untouched_points
from watchclock_shared.text.counts import counted
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context, ingest_url
from watchclock_web.features.control_room.adding import add_sites, yet_to_join
from watchclock_web.features.phones.labels import qr_code
from watchclock_web.features.site_file.editor import site_editor
from watchclock_web.features.site_file.forms.address import read_address
from watchclock_web.features.site_file.forms.names import read_name, read_names
from watchclock_web.features.site_file.forms.pickers import Mistyped, blank_push, read_push
from watchclock_web.features.site_file.trying_addresses import let_the_page_try_addresses

from .guards import add_guard, guards
from .points import Use, add_tags, remove_examples
from .route import (
    EVERY,
    WITHIN,
    add_route,
    blank_route,
    check_within,
    has_stopgap,
    in_picked_order,
    next_rounds,
    read_points,
    read_shortest,
    read_timetable,
    walkable,
    with_timetable,
)
from .settings import add_target, change_setting, ntfy_topic, read_zone, setting, zone_choices
from .steps import IS_A_CONTROL_ROOM, WAY_BACK, StepPage, is_a_control_room, own_points, where_to_resume

first_run = Blueprint("first_run", __name__)

_WAYS_TO_ADD = {
    "stay": "/start/points",
    "import": "/setup/import?next=/start/points",
    "press": "/setup/sources?next=/start/points",
    "device": "/setup/edit/device/new?next=/start/points",
}
"""Each button sends the step's form before it leads on, so that no typed name is lost."""


@first_run.before_app_request
def _leave_at_the_wall() -> None:
    if request.path == "/" and WAY_BACK in session:
        del session[WAY_BACK]


@first_run.get("/start")
@needs("admin")
def resume() -> ResponseReturnValue:
    return redirect(where_to_resume(context().site, has_guards=bool(guards())).path)


@first_run.route("/start/name", methods=["GET", "POST"])
@needs("admin")
def name() -> ResponseReturnValue:
    site = context().site
    present = setting(site, "name")
    if sort := request.form.get("sort"):
        session[IS_A_CONTROL_ROOM] = sort == "control_room"
    return _ask_setting(
        "name",
        "name",
        read_name,
        offered="" if present == STARTER_NAME else present,
        is_undecided=not (own_points(site) or site.watched_sites),
    )


@first_run.route("/start/zone", methods=["GET", "POST"])
@needs("admin")
def zone() -> ResponseReturnValue:
    site = context().site
    is_unset = has_starters_zone(site)
    present = "UTC" if is_unset else site.zone.key
    zones = zone_choices()
    return _ask_setting(
        "zone",
        "timezone",
        read_zone,
        offered=present,
        zones=zones | {present: zones.get(present, [])},
        is_unset=is_unset,
    )


@first_run.route("/start/address", methods=["GET", "POST"])
@needs("admin")
def address() -> ResponseReturnValue:
    let_the_page_try_addresses()
    here = urlsplit(request.host_url)
    is_local = means_this_computer(here.hostname or "localhost")
    scheme = "https" if request.headers.get("X-Forwarded-Proto") == "https" else here.scheme
    in_use = "" if is_local else f"{scheme}://{here.netloc}"
    return _ask_setting(
        "address",
        "url",
        partial(read_address, port_in_use=here.port),
        offered=context().site.settings.url or in_use,
        is_local=is_local,
        port=here.port,
    )


def _ask_setting(
    step: str, key: str, read: Callable[[str], str], offered: str, **variables: object
) -> ResponseReturnValue:
    page = StepPage(step)
    typed = request.form.get("value", "") if page.is_sent else offered
    if page.is_sent:
        with page.field("value"):
            value = read(typed)
            page.save(partial(change_setting, key, value, request.form.get("was", "")))
            if is_a_control_room(context().site):
                _drop_examples(page, with_box=True)
            elif key == "url":
                flash(f"Labels will lead to {value}.")
            return page.move_on()
    return page.draw(value=typed, was=setting(context().site, key), **variables)


@first_run.route("/start/sites", methods=["GET", "POST"])
@needs("admin")
def sites() -> ResponseReturnValue:
    page = StepPage("sites")
    if page.is_sent:
        with page.field("names"):
            add_sites(request.form.get("names", ""))
            return redirect("/start/sites")
    return page.draw(waiting=yet_to_join())


@first_run.route("/start/points", methods=["GET", "POST"])
@needs("admin")
def points() -> ResponseReturnValue:
    page = StepPage("points")
    if page.is_sent:
        with page.field("names"):
            names = read_names(request.form.get("names", ""), "point")
            then = request.form.get("then", "")
            if then == "stay" and not names:
                raise Mistyped("Type at least one name.")
            if names or then:
                _drop_examples(page, with_box=False)
            if names:
                _add_labelled(page, names)
            if not then and own_points(context().site):
                _drop_examples(page, with_box=True)
            return redirect(_WAYS_TO_ADD[then]) if then in _WAYS_TO_ADD else page.move_on()
    site = context().site
    return page.draw(
        points=own_points(site),
        boxes=[device for device in site.devices if device.token],
        ingest=ingest_url(),
    )


def _add_labelled(page: StepPage, names: list[str]) -> None:
    added: list[str] = []
    route = request.form.get("route", "")
    page.save(lambda draft: added.extend(add_tags(names, route, draft)))
    said = f"Added {counted(len(added), 'point')} with a label."
    if known := len(names) - len(added):
        said += f" {known:,} {'was' if known == 1 else 'were'} there already."
    flash(said)


def _drop_examples(page: StepPage, *, with_box: bool) -> None:
    """The example box goes only once it is clear that the site has no buttons to wire to it."""
    site = context().site
    if untouched_points(site) or (with_box and untouched_box(site)):
        page.save(partial(remove_examples, Use.asked(site), with_box=with_box))
    gone = [point.label for point in site.checkpoints if point.id not in context().site.checkpoint]
    if gone and not is_a_control_room(site):
        flash(f"The unused example points have made way for yours: {', '.join(gone)}.")


@first_run.route("/start/examples", methods=["GET", "POST"])
@needs("admin")
def examples() -> ResponseReturnValue:
    """For a site that was set up in some other way. Setup's "Still unsafe" leads here."""
    use = Use.asked(context().site)
    if request.method == "POST":
        site_editor().edit(partial(remove_examples, use, with_box="box" in request.form))
        flash("The unused examples are removed.")
        return redirect("/setup")
    spare, box = use.spare(context().site)
    return render_template("start_examples.html", spare=spare, box=box, obstacle=site_editor().obstacle())


@first_run.route("/start/route", methods=["GET", "POST"])
@needs("admin")
def route() -> ResponseReturnValue:
    page = StepPage("route")
    typed = request.form if page.is_sent else blank_route(context().site)
    if page.is_sent:
        with page.field("name"):
            name = read_name(typed.get("name", ""))
        with page.field("points"):
            points = read_points(context().site, typed)
        with page.field("duty"):
            timetable = read_timetable(context().site, typed)
        with page.field("within"):
            check_within(typed)
        with page.field("shortest"):
            shortest = read_shortest(typed)
        if not page.errors:
            with page.field("shortest"):
                page.save(partial(add_route, name, points, timetable | shortest, "only_rounds" in typed))
                return page.move_on()
    site = context().site
    return page.draw(
        typed=typed,
        points=in_picked_order(site, typed),
        has_stopgaps=any(map(has_stopgap, walkable(site))),
        every=EVERY,
        within=WITHIN,
        rounds_of=lambda route: next_rounds(route, site, context().now()),
    )


@first_run.get("/start/rounds")
@needs("admin")
def rounds() -> str:
    """The next rounds of the timetable in the query, for start.js."""
    site = context().site
    try:
        check_within(request.args)
        route = with_timetable(read_timetable(site, request.args))
    except Mistyped as mistake:
        return render_template("start_rounds.html", why_none=mistake)
    return render_template("start_rounds.html", rounds=next_rounds(route, site, context().now()))


@first_run.route("/start/phone", methods=["GET", "POST"])
@needs("admin")
def phone() -> ResponseReturnValue:
    page = StepPage("phone")
    typed = request.form if page.is_sent else blank_push("url")
    if page.is_sent:
        with page.field("name"):
            name = read_name(typed.get("name", ""))
        with page.field("url"):
            url = read_push("url", typed)
            if not page.errors:
                page.save(partial(add_target, name, url))
                return page.move_on()
    return page.draw(typed=typed)


@first_run.get("/start/test")
@needs("admin")
def test() -> ResponseReturnValue:
    return StepPage("test").draw(ntfy_topic=ntfy_topic, qr_code=qr_code)


@first_run.route("/start/guard", methods=["GET", "POST"])
@needs("admin")
def guard() -> ResponseReturnValue:
    page = StepPage("guard")
    code = None
    if page.is_sent:
        with page.field("name"):
            code = add_guard(read_name(request.form.get("name", "")), request.form)
    return page.draw(guards=guards(), code=code, qr_code=qr_code, typed={} if code else request.form)


@first_run.get("/start/done")
@needs("admin")
def done() -> ResponseReturnValue:
    return StepPage("done").draw()


@first_run.get("/start/ready")
@needs("admin")
def ready() -> ResponseReturnValue:
    return StepPage("ready").draw()
