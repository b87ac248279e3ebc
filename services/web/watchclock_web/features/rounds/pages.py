"""One round's page, with each point's time and the evidence for its verdict."""

from flask import Blueprint, render_template

from watchclock_reports import round_evidence
from watchclock_shared.features.rounds.messages import AskRound
from watchclock_shared.time.instants import rfc3339
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask

round_page = Blueprint("round", __name__)


@round_page.get("/rounds/<round>")
@needs("viewer")
def page(round: str) -> str:
    return render_template("round.html", it=ask(AskRound(round)), said=round_evidence, rfc3339=rfc3339)
