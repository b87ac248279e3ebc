"""The whole site as one Prometheus target."""

from contextlib import suppress

from flask import Blueprint, Response

from watchclock_shared.errors import Refusal
from watchclock_shared.features.metrics.messages import AskSiteMetrics
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask, context

metrics = Blueprint("metrics", __name__)


@metrics.get("/metrics")
@needs("viewer")
def scrape() -> Response:
    # Only now, so that a site with no Prometheus spends no memory on it.
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    from .families import Scrape

    from_timer = None
    with suppress(Refusal):
        from_timer = ask(AskSiteMetrics())
    text = generate_latest(Scrape(context().web, from_timer))
    return Response(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)
