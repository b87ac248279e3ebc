"""Earlier versions of the site file, and going back to one."""

import logging

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.site.changes import say_changes
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_shared.site.versions import Version
from watchclock_siteedit.editing import Preview, WouldRevive
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context

from .editor import site_editor

log = logging.getLogger("web")
versions = Blueprint("versions", __name__)


@versions.get("/setup/versions")
@needs("admin")
def listing() -> ResponseReturnValue:
    return _list_page()


@versions.post("/setup/versions/last-good")
@needs("admin")
def put_back_last_good() -> ResponseReturnValue:
    try:
        kept_as = site_editor().put_back_last_good(request.form.get("based_on", ""))
    except Refusal as refusal:
        return _list_page(refusal), refusal.status
    if kept_as:
        log.info("The last good site file was put back from the browser")
        flash(f"The last good version is back. The file with the mistake is kept beside it, as {kept_as}.")
    else:
        flash("The last good version is back.")
    return redirect(url_for("versions.listing"))


@versions.route("/setup/versions/<version_id>", methods=["GET", "POST"])
@needs("admin")
def go_back(version_id: str) -> ResponseReturnValue:
    version = next((each for each in site_editor().versions() if each.id == version_id), None)
    if version is None:
        raise Refusal("That version of the site file is no longer kept", 404)
    if _mistake():
        return redirect(url_for("versions.listing"))  # which offers the way out of that
    keep_secrets = request.values.get("secrets") != "old"
    if request.method != "POST":
        return _preview_page(version, keep_secrets)
    try:
        changed = _go_back(version, keep_secrets)
    except Refusal as refusal:
        return _preview_page(version, keep_secrets, refusal), refusal.status
    if changed:
        log.info("The site file went back to version %s from the browser", version.id)
    said = "The site has gone back to that version" if changed else "The site is back at that version already"
    is_whole = not site_editor().preview_going_back(version.id).lines
    flash(f"{said}." if is_whole else f"{said}, but for the secrets that were replaced since.")
    return redirect(url_for("versions.listing"))


def _go_back(version: Version, keep_secrets: bool) -> bool:
    """Goes back to a version. False if there was nothing left to do, as for the second of two taps."""
    editor = site_editor()
    preview = editor.preview_going_back(version.id, keep_secrets)
    if not preview.lines:
        return False
    # `based_on` holds the file to what the admin saw, so these are the very secrets that he agreed to.
    reviving = preview.revived if request.form.get("revive") else []
    try:
        editor.go_back(version.id, request.form.get("based_on", ""), reviving, keep_secrets)
    except Refusal:
        if editor.preview_going_back(version.id, keep_secrets).lines:
            raise
        return False  # the other tap came between our preview and our save
    return True


def _list_page(refusal: Refusal | None = None) -> str:
    editor = site_editor()
    based_on = obstacle = None
    try:
        based_on = editor.version_to_put_right()
    except Refusal as cannot_write:
        obstacle = cannot_write
    return render_template(
        "versions.html",
        versions=editor.versions(),
        is_broken=bool(_mistake()),
        is_missing=editor.is_missing(),
        based_on=based_on,
        obstacle=obstacle or refusal,
    )


def _preview_page(version: Version, keep_secrets: bool, refusal: Refusal | None = None) -> str:
    editor = site_editor()
    preview = None
    replaced_since: list[str] = []
    try:
        preview = editor.preview_going_back(version.id)
        with_present = _with_present_secrets(version) if preview.revived else None
        if with_present:
            replaced_since = say_changes(preview.site, with_present.site)
        if with_present and keep_secrets:
            preview = with_present
        else:
            keep_secrets = False
    except Refusal as obstacle:
        refusal = obstacle
    return render_template(
        "go_back.html",
        version=version,
        preview=preview,
        keep_secrets=keep_secrets,
        replaced_since=replaced_since,
        needs_consent=isinstance(refusal, WouldRevive),
        obstacle=refusal,
    )


def _with_present_secrets(version: Version) -> Preview | None:
    """The preview of a version with today's secrets.

    None if they do not fit that version, as when a label has since been moved to another point.
    """
    try:
        return site_editor().preview_going_back(version.id, keep_secrets=True)
    except SiteMistakes:
        return None


def _mistake() -> str | None:
    return context().web.host.current.error
