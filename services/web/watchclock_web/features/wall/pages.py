"""The wall screen, and the stream that keeps every page live."""

from flask import Blueprint, request

from watchclock_web.core.access.roles import needs
from watchclock_web.core.live.frame import render_live

from .route_layout import look_of, runs
from .screen import Wall

wall = Blueprint("wall", __name__)
wall.add_app_template_global(look_of)
wall.add_app_template_global(runs)


@wall.get("/")
@needs("viewer")
def screen() -> str:
    shown = wall_asked_for()
    return render_live("wall.html", shown, shown=shown)


def wall_asked_for() -> Wall:
    return Wall(
        area=request.args.get("area") or None,
        find=request.args.get("find", "").strip() or None,
        route=request.args.get("route") or None,
    )
