"""The Setup page: what an installer needs to connect a device and to see it work."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from flask import Blueprint, render_template, request

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.queries import (
    LONGEST_PAGE,
    AskCheckpoints,
    AskDevices,
    AskSources,
    AskTraffic,
    Traffic,
)
from watchclock_shared.messages.views import CheckpointView
from watchclock_shared.site.checks import warnings
from watchclock_shared.vocabulary import fold

from ..access.roles import needs
from ..context import ask, context
from .lines_to_paste import lines_to_paste
from .unhandled_kinds import unhandled_kinds

setup = Blueprint("setup", __name__)


@setup.get("/setup")
@needs("admin")
def page() -> str:
    site = context().site
    notifier = context().web.notifier
    beat = context().web.beat
    # This page is most needed when something is down, so what cannot be asked is left empty.
    traffic = Traffic(requests={}, wrong_tokens=[])
    devices = {}
    sources = []
    never_seen = []
    with suppress(Refusal):
        traffic = ask(AskTraffic(), "ingest")
    with suppress(Refusal):
        devices = {device.id: device for device in ask(AskDevices(limit=LONGEST_PAGE)).items}
        sources = sorted(ask(AskSources()), key=lambda source: -source.last_at)
        never_seen = [point for point in _checkpoints() if point.last_seen_at is None]
    host = urlsplit(request.host_url).hostname or "localhost"
    return render_template(
        "setup.html",
        warnings=list(warnings(site)),
        clock_question=beat.clock_question if beat else None,
        ingest=_ingest_url(host),
        is_local=host in ("localhost", "127.0.0.1", "::1"),
        devices=devices,
        traffic=traffic,
        sources=sources,
        unhandled=unhandled_kinds(sources, site),
        never_seen=never_seen,
        points_at=lambda source: site.checkpoints_at.get((source.device, fold(source.source)), []),
        lines_for=lambda source: lines_to_paste(source, site),
        targets={status.id: status for status in notifier.targets} if notifier else {},
    )


def _ingest_url(host: str) -> str:
    if ":" in host:
        host = f"[{host}]"  # an IPv6 address
    return f"http://{host}:{context().ingest_port}"


def _checkpoints() -> Iterator[CheckpointView]:
    cursor = None
    while True:
        found = ask(AskCheckpoints(limit=LONGEST_PAGE, cursor=cursor))
        yield from found.items
        cursor = found.next
        if not cursor:
            return
