"""One alert's page, with its whole story."""

from flask import Blueprint, render_template

from watchclock_shared.messages.queries import AskStory

from ..access.roles import needs
from ..context import ask, context

alert_page = Blueprint("alert", __name__)


@alert_page.get("/alerts/<alert>")
@needs("viewer")
def story(alert: str) -> str:
    names = {point.id: point.label for point in context().site.checkpoints}
    found = ask(AskStory(alert))
    has_picture = context().pictures.exists(found.alert.picture)
    return render_template("alert.html", story=found, names=names, has_picture=has_picture)
