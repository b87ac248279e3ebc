"""The sheet of labels for checkpoints with tags, and replacing one."""

import logging
from dataclasses import dataclass
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.phones.tags import label_url, new_tag, why_labels_cannot_be_printed
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import fold
from watchclock_siteedit.draft import Draft
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context
from watchclock_web.core.language import translated_for_admins
from watchclock_web.core.tags import digest_of
from watchclock_web.features.site_file.editor import site_editor

log = logging.getLogger("web")
labels = Blueprint("labels", __name__)

_LONG_TEXT = 70  # characters in all, past which a label's words are set smaller


class _AlreadyReplaced(Exception):
    """The tag that the admin was asked about has gone, so replacing again would spoil a new label."""


@labels.get("/labels")
@needs("admin")
@translated_for_admins
def sheet() -> ResponseReturnValue:
    site = context().site
    if site.tagged and (obstacle := why_labels_cannot_be_printed(site, "the site's address", "the site")):
        return render_template("labels.html", obstacle=obstacle), 409
    points = chosen_points(
        site,
        checkpoint=request.args.get("checkpoint", ""),
        area=request.args.get("area", ""),
        route=request.args.get("route", ""),
    )
    tagged = site.tagged.values()
    return render_template(
        "labels.html",
        labels=context().threads("labels").run(partial(draw_labels, site, points)),
        point_choices=[(point.id, point.label) for point in tagged],
        area_choices=[(area, area) for area in dict.fromkeys(point.area for point in tagged) if area],
        route_choices=[
            (route.id, route.label)
            for route in site.routes
            if any(site.checkpoint[each].tag for each in route.checkpoints)
        ],
    )


@labels.route("/labels/<checkpoint>/replace", methods=["GET", "POST"])
@needs("admin")
def replace(checkpoint: str) -> ResponseReturnValue:
    site = context().site
    point = site.checkpoint.get(checkpoint)
    if point is None or point.tag is None:
        raise Refusal("There is no such checkpoint with a tag", 404)
    if request.method != "POST":
        return _ask_to_confirm(point)
    try:
        site_editor().edit(partial(_replace_tag, point.id, request.form.get("old", "")))
    except _AlreadyReplaced:
        flash(f"The label at {point.label} had already been replaced, so it was not replaced again.")
    except Refusal as refusal:
        return _ask_to_confirm(point, refusal), refusal.status
    else:
        log.info("The tag of %s was replaced from the browser", point.id)
        flash(f"The old label at {point.label} no longer works. Print this one, and put it in its place.")
    return redirect(url_for("labels.sheet", checkpoint=point.id))


def _replace_tag(checkpoint: str, old_digest: str, draft: Draft) -> None:
    point = draft.site.checkpoint.get(checkpoint)
    if point is None or point.tag is None:
        raise Refusal("That checkpoint no longer has a tag, so nothing was changed", 409)
    if digest_of(point.tag) != old_digest:
        raise _AlreadyReplaced
    draft.set("checkpoint", checkpoint, "tag", new_tag())


def _ask_to_confirm(point: Checkpoint, refusal: Refusal | None = None) -> str:
    assert point.tag
    obstacle = site_editor().obstacle()
    return render_template(
        "replace_tag.html",
        point=point,
        digest=digest_of(point.tag),
        obstacle=obstacle or (str(refusal) if refusal else None),
        can_try=obstacle is None,
    )


@dataclass(frozen=True)
class Label:
    point: Checkpoint
    url: str
    svg: str
    is_wordy: bool


def chosen_points(site: Site, checkpoint: str, area: str, route: str) -> list[Checkpoint]:
    """Those with a tag that fit each choice that is not empty. A route's come in the order of its walk."""
    ids = set(checkpoint.split())
    if not ids <= site.checkpoint.keys():
        raise Refusal("There is no such checkpoint", 404)
    if route and route not in site.route:
        raise Refusal("There is no such route", 404)
    points = site.checkpoints
    if route:
        points = [site.checkpoint[each] for each in site.route[route].checkpoints]
    if checkpoint:
        points = [point for point in points if point.id in ids]
    if area:
        points = [point for point in points if fold(point.area or "") == fold(area)]
    return [point for point in points if point.tag]


def draw_labels(site: Site, points: list[Checkpoint]) -> list[Label]:
    """The labels of those points. A large site takes seconds, so call it off the event loop."""
    labels = []
    for point in points:
        assert point.tag
        url = label_url(site, point.tag)
        length = len(point.label) + len(point.area_to_add) + len(site.settings.label)
        labels.append(Label(point, url, qr_code(url), is_wordy=length > _LONG_TEXT))
    return labels


def qr_code(url: str) -> str:
    """A QR code as SVG, with no style attribute, which the pages' security policy would ignore."""
    import segno  # here, so that a site with no tags spends no memory on it

    # Level Q still reads with a quarter of it scuffed. Trying all eight masks would take five times as
    # long, to avoid patterns that a random tag does not make.
    code = segno.make_qr(url, error="Q", mask=2)
    return code.svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None)
