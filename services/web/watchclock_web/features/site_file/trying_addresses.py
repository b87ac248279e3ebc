"""What address.js needs to try the address for phones, from the admin's browser, before it is saved."""

from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, current_app, g, jsonify, request
from itsdangerous import URLSafeSerializer

from watchclock_web.core.access.roles import needs

from .forms.address import read_address
from .forms.pickers import Mistyped

trying = Blueprint("trying", __name__)


def let_the_page_try_addresses() -> None:
    g.may_call_other_hosts = True


def port_in_use() -> int | None:
    return urlsplit(request.host_url).port


def mark_of(app: Flask) -> str:
    """It tells this Watchclock from any other, and is no secret."""
    return URLSafeSerializer(app.config["SECRET_KEY"], salt="mark").dumps("here")


@trying.get("/here")
@needs(None)
def here() -> Response:
    return Response(mark_of(current_app), mimetype="text/plain", headers={"Access-Control-Allow-Origin": "*"})


@trying.get("/setup/edit/site/addresses")
@needs("admin")
def addresses() -> Response:
    """What the typed address may mean, likeliest first. There are none if saving will say what is wrong."""
    typed = request.args.get("typed", "")
    try:
        meant = [read_address(typed, port) for port in (port_in_use(), 80)]
    except Mistyped:
        meant = []
    return jsonify(addresses=list(dict.fromkeys(meant)), mark=mark_of(current_app))
