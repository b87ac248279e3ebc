"""What base.html needs, whichever page is inside it."""

from typing import Any
from urllib.parse import urlencode

from flask import g, render_template
from flask_login import current_user

from ..access.callers import caller
from ..context import context
from ..screens import AlertPage, Content, Screen, Wall


def render_live(template: str, content: Content, **variables: object) -> str:
    """For a page whose content the stream keeps up to date. Any other page says that it is a snapshot."""
    g.live_content = content
    return render_template(template, **variables)


def frame_variables() -> dict[str, Any]:
    site = context().site
    # A subscriber's key may read only alerts, so its error pages show nothing about the site.
    if not current_user.is_authenticated or caller().role == "subscriber":
        return {"site": site, "me": None}
    live = context().live
    screen = Screen(caller().role, g.pop("live_content", None))
    live.refresh([screen])
    return {
        "site": site,
        "me": caller(),
        "regions": live.regions(screen),
        "clock": live.clock(screen),
        "is_live": screen.content is not None,
        "stream": _stream_path(screen.content),
    }


def _stream_path(content: Content | None) -> str:
    match content:
        case Wall(area, find, route):
            return f"/stream?wall&{urlencode({'area': area or '', 'find': find or '', 'route': route or ''})}"
        case AlertPage(alert):
            return f"/stream?{urlencode({'alert': alert})}"
    return "/stream"
