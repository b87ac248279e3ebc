"""A site's own page in the control room, and the morning view."""

from collections import Counter
from zoneinfo import ZoneInfo

from flask import Blueprint, render_template, request

from watchclock_shared.features.control_room.link import ReportedRoute
from watchclock_shared.features.control_room.messages import AskMorning, AskSite, SiteView
from watchclock_shared.text.times import say_clock, say_stamp
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.parameters import SEARCH_SECONDS
from watchclock_web.core.context import ask, context

sites = Blueprint("sites", __name__)
_MOST_PRESSING_FIRST = ["overdue", "cannot_tell", "open", "waiting", "muted"]


@sites.get("/site/<site_id>")
@needs("viewer")
def page(site_id: str) -> str:
    typed = request.args.get("fingerprint", "")
    found = ask(AskSite(site_id, "".join(typed.lower().split())[:64]), seconds=SEARCH_SECONDS)
    zone = ZoneInfo(found.view.timezone) if found.view.timezone else context().site.zone
    return render_template(
        "watched_site.html", it=found, typed=typed, now=context().now(), there=lambda at: say_stamp(at, zone)
    )


@sites.get("/morning")
@needs("viewer")
def morning() -> str:
    return render_template("morning.html", it=ask(AskMorning(), seconds=SEARCH_SECONDS))


@sites.app_template_global()
def clock_at(site: SiteView, at: int) -> str:
    """A time as that site's own clocks show it."""
    return say_clock(at, ZoneInfo(site.timezone or "UTC"))


@sites.app_template_global()
def route_in_hand(site: SiteView) -> ReportedRoute | None:
    def pressing(route: ReportedRoute) -> tuple[int, int]:
        rank = _MOST_PRESSING_FIRST.index(route.state if route.state in _MOST_PRESSING_FIRST else "waiting")
        return rank, route.due_at or route.next_opens_at or 0

    return min(site.routes, key=pressing, default=None)


@sites.app_template_global()
def verdicts_at(site: SiteView) -> Counter[str]:
    return Counter(each.verdict for each in site.rounds if each.verdict)
