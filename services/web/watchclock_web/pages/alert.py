"""One alert's page, with its whole story."""

from flask import Blueprint

from watchclock_shared.messages.queries import AskStory

from ..access.roles import needs
from ..context import ask
from ..screens import AlertPage
from .frame import render_live

alert_page = Blueprint("alert", __name__)


@alert_page.get("/alerts/<alert>")
@needs("viewer")
def story(alert: str) -> str:
    title = ask(AskStory(alert)).alert.title
    return render_live("alert.html", AlertPage(alert), title=title)
