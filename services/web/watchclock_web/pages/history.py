"""Alerts, events and people's actions, filtered and paged, and each alert's story."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.queries import AskActions
from watchclock_shared.messages.views import Page
from watchclock_shared.vocabulary import KINDS

from ..access.roles import needs
from ..api import reading
from ..api.inputs import read_query
from ..context import ask

history = Blueprint("history", __name__)


def _listing(template: str, fetch: Callable[[], Page[Any]], **more: object) -> ResponseReturnValue:
    try:
        page = fetch()
    except Refusal as refusal:
        return render_template(template, items=[], error=refusal, **more), refusal.status
    older = None
    if page.next:
        older = "?" + urlencode(request.args.to_dict() | {"cursor": page.next})
    return render_template(template, items=page.items, older=older, **more)


@history.get("/history")
@needs("viewer")
def alerts() -> ResponseReturnValue:
    return _listing("history_alerts.html", lambda: reading.alerts(read_query(reading.AlertsQuery)))


@history.get("/history/events")
@needs("viewer")
def events() -> ResponseReturnValue:
    kinds = sorted(KINDS - {"heartbeat"})
    return _listing(
        "history_events.html", lambda: reading.events(read_query(reading.EventsQuery)), kinds=kinds
    )


@history.get("/history/actions")
@needs("viewer")
def actions() -> ResponseReturnValue:
    return _listing("history_actions.html", lambda: ask(AskActions(cursor=request.args.get("cursor"))))
