"""The one list of entries and reasons that await a supervisor's release."""

from flask import Blueprint, render_template, request

from watchclock_shared.features.reports.messages import AskAwaitingRelease
from watchclock_shared.features.sent_reports.messages import AskNextReports
from watchclock_shared.time.durations import FOREVER
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.parameters import SEARCH_SECONDS, time_given
from watchclock_web.core.context import ask, context
from watchclock_web.core.periods import named_periods

releases = Blueprint("releases", __name__)
_MOST_OF_A_SORT = 100


@releases.get("/releases")
@needs("supervisor")
def page() -> str:
    """By default it goes back to the start of last month, or of the next report if that is earlier."""
    from watchclock_reports.document.activity import entry_row  # loaded at first use

    site = context().site
    upcoming = [each for each in ask(AskNextReports(), seconds=SEARCH_SECONDS) if each.report in site.report]
    last_month, _ = named_periods(site, context().now())["Last month"]
    start = time_given("from", request.args.get("from"))
    start = min([last_month, *(each.start for each in upcoming)]) if start is None else start
    end = time_given("to", request.args.get("to")) or FOREVER
    awaiting = ask(AskAwaitingRelease(start, end, _MOST_OF_A_SORT), seconds=SEARCH_SECONDS)
    return render_template(
        "releases.html",
        awaiting=awaiting,
        entries=[entry_row(site.zone, entry) for entry in awaiting.entries],
        next_report=min(upcoming, key=lambda each: each.due_at, default=None),
        start=start,
        end=None if end == FOREVER else end,
    )
