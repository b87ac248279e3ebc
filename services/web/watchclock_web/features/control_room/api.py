"""Endpoints for the sites that a control room watches."""

from flask import Response

from watchclock_shared.features.control_room.messages import AskMorning, AskSites, SiteView
from watchclock_shared.messages.question import Page
from watchclock_shared.time.instants import local
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import SEARCH_SECONDS, Paged
from watchclock_web.core.context import ask, context

api = Api()


@api.endpoint("GET", "/sites", "viewer")
def sites(query: Paged) -> Page[SiteView]:
    """The watched sites, by id."""
    return ask(AskSites(**query.model_dump()), seconds=SEARCH_SECONDS)


@api.endpoint("GET", "/morning.csv", "viewer", also=("text/csv",))
def morning_csv() -> Response:
    """Each watched site's last night, worst first."""
    from watchclock_reports.morning import render_morning_csv  # only a control room needs it

    name = f"morning-{local(context().now(), context().site.zone):%Y-%m-%d}.csv"
    content = render_morning_csv(ask(AskMorning(), seconds=SEARCH_SECONDS))
    return Response(
        content, headers={"Content-Disposition": f'attachment; filename="{name}"'}, mimetype="text/csv"
    )
