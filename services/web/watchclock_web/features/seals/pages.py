"""The page of seals."""

from flask import Blueprint, render_template, request

from watchclock_shared.features.seals.messages import AskSeals
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.parameters import SEARCH_SECONDS
from watchclock_web.core.context import ask

seals = Blueprint("seals", __name__)
_ON_A_PAGE = 50


@seals.get("/seals")
@needs("client")
def page() -> str:
    question = AskSeals(limit=_ON_A_PAGE, cursor=request.args.get("cursor"), newest_first=True)
    return render_template("seals.html", page=ask(question, seconds=SEARCH_SECONDS))
