"""The record of drills, as an endpoint and as a page."""

from flask import Blueprint, render_template

from watchclock_shared.features.drills.messages import AskDrills, Drill
from watchclock_shared.messages.question import Page
from watchclock_shared.time.durations import FOREVER
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.inputs import read_query
from watchclock_web.core.api.parameters import SEARCH_SECONDS, Paged, Ranged, time_given
from watchclock_web.core.context import ask

api = Api()
record = Blueprint("drills", __name__)


class DrillsQuery(Paged, Ranged):
    def question(self, newest_first: bool) -> AskDrills:
        period = (time_given("from", self.start) or 0, time_given("to", self.end) or FOREVER)
        return AskDrills(period, newest_first, limit=self.limit, cursor=self.cursor)


@api.endpoint("GET", "/drills", "viewer")
def drills(query: DrillsQuery) -> Page[Drill]:
    """The daily drills that were due in a period, oldest first, with the days on which none could run."""
    return ask(query.question(newest_first=False), seconds=SEARCH_SECONDS)


@record.get("/drills")
@needs("viewer")
def page() -> str:
    question = read_query(DrillsQuery).question(newest_first=True)
    return render_template("drills.html", page=ask(question, seconds=SEARCH_SECONDS))
