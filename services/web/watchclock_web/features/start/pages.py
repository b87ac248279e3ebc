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
from watchclock_web.core.context import context, host_in, ingest_url
from watchclock_web.features.phones.labels import qr_code
from watchclock_web.features.site_file.forms.pickers import Mistyped, blank_push, read_push

from .points import Use, add_tags, read_names, remove_examples
from .route import (
    EVERY,
    WITHIN,
    add_route,
    blank_route,
    has_stopgap,
    in_picked_order,
    next_rounds,
    read_points,
    read_timetable,
    walkable,
    with_timetable,
)
from .settings import (
    add_target,
    change_setting,
    ntfy_topic,
    read_address,
    read_name,
    read_zone,
    setting,
    zone_choices,
)
from .steps import WAY_BACK, StepPage, own_points, where_to_resume

first_run = Blueprint("first_run", __name__)


@first_run.before_app_request
def _leave_at_the_wall() -> None:
    if request.path == "/" and WAY_BACK in session:
        del session[WAY_BACK]


@first_run.get("/start")
@needs("admin")
def resume() -> ResponseReturnValue:
    return redirect(where_to_resume(context().site).path)


@first_run.route("/start/name", methods=["GET", "POST"])
@needs("admin")
def name() -> ResponseReturnValue:
    present = setting(context().site, "name")
    return _ask_setting("name", "name", read_name, offered="" if present == STARTER_NAME else present)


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
            page.save(partial(change_setting, key, read(typed), request.form.get("was", "")))
            return page.move_on()
    return page.draw(value=typed, was=setting(context().site, key), **variables)


@first_run.route("/start/points", methods=["GET", "POST"])
@needs("admin")
def points() -> ResponseReturnValue:
    page = StepPage("points")
    if page.is_sent:
        with page.field("names"):
            names = read_names(request.form.get("names", ""))
            if names:
                _add_tags(page, names)
            match request.form.get("then"):
                case "press":
                    return redirect("/setup/sources?next=/start/points")
                case "stay" if names:
                    return redirect("/start/points")
                case "stay":
                    raise Mistyped("Type at least one name.")
            return page.move_on()
    site = context().site
    host = host_in(site.settings.url or request.host_url)
    return page.draw(
        points=own_points(site),
        boxes=[device for device in site.devices if device.token],
        ingest=ingest_url(host),
        is_local=means_this_computer(host),
    )


def _add_tags(page: StepPage, names: list[str]) -> None:
    added: list[str] = []
    route = request.form.get("route", "")
    page.save(lambda draft: added.extend(add_tags(names, route, draft)))
    said = f"Added {counted(len(added), 'point')} with a tag."
    if known := len(names) - len(added):
        said += f" {known:,} {'was' if known == 1 else 'were'} there already."
    flash(said)


@first_run.route("/start/examples", methods=["GET", "POST"])
@needs("admin")
def examples() -> ResponseReturnValue:
    page = StepPage("examples")
    site = context().site
    with page.field(""):
        use = Use.asked(site)
        if page.is_sent:
            page.save(partial(remove_examples, use, request.form.getlist("points"), "box" in request.form))
            if kept := [point.label for point in untouched_points(context().site)]:
                flash(f"Still on the site: {', '.join(kept)}.")
            return page.move_on()
        spare, box = use.spare(site)
        return page.draw(
            spare=spare,
            box=box,
            in_use=[point for point in untouched_points(site) if point not in spare],
            heard_box=untouched_box(site) if "box" in use.heard and site.tagged else None,
        )
    return page.draw()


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
        if not page.errors:
            with page.field(""):
                page.save(partial(add_route, name, points, timetable, "only_rounds" in typed))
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


@first_run.get("/start/done")
@needs("admin")
def done() -> ResponseReturnValue:
    return StepPage("done").draw()
