"""One alert's page, with its whole story."""

from flask import Blueprint

from watchclock_shared.features.history.messages import AskStory
from watchclock_web.access.roles import needs
from watchclock_web.context import ask
from watchclock_web.screens import AlertPage

from .frame import render_live

alert_page = Blueprint("alert", __name__)


@alert_page.get("/alerts/<alert>")
@needs("viewer")
def story(alert: str) -> str:
    title = ask(AskStory(alert)).alert.title
    return render_live("alert.html", AlertPage(alert), title=title)
