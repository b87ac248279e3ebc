"""The sheet of labels for checkpoints with tags."""

from functools import partial
from urllib.parse import urlsplit

from flask import Blueprint, current_app, render_template, request
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from watchclock_shared.runtime.server import Threads
from watchclock_shared.site.tags import means_this_computer, why_labels_cannot_be_printed

from ..access.roles import needs
from ..context import context
from ..label_sheet import chosen_points, draw_labels

labels = Blueprint("labels", __name__)


@labels.record_once
def _add_thread(state: BlueprintSetupState) -> None:
    state.app.extensions["label_thread"] = Threads(1)


@labels.get("/labels")
@needs("admin")
def sheet() -> ResponseReturnValue:
    site = context().site
    if site.tagged and (obstacle := why_labels_cannot_be_printed(site)):
        return render_template("labels.html", obstacle=obstacle, example_url=_example_url()), 409
    points = chosen_points(
        site,
        checkpoint=request.args.get("checkpoint", ""),
        area=request.args.get("area", ""),
        route=request.args.get("route", ""),
    )
    tagged = site.tagged.values()
    return render_template(
        "labels.html",
        labels=current_app.extensions["label_thread"].run(partial(draw_labels, site, points)),
        point_choices=[(point.id, point.label) for point in tagged],
        area_choices=[(area, area) for area in dict.fromkeys(point.area for point in tagged) if area],
        route_choices=[
            (route.id, route.label)
            for route in site.routes
            if any(site.checkpoint[each].tag for each in route.checkpoints)
        ],
    )


def _example_url() -> str:
    """The address that this admin is using, unless it would be refused too."""
    here = urlsplit(request.host_url)
    if means_this_computer(here.hostname or "localhost"):
        return f"http://192.0.2.5:{here.port or 8080}"
    return request.host_url.rstrip("/")
