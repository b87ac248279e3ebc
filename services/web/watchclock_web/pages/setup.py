"""The Setup page: what an installer needs to connect a device and to see it work."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

from flask import Blueprint, render_template, request

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.queries import (
    LONGEST_PAGE,
    AskCheckpoints,
    AskDevices,
    AskSources,
    AskTraffic,
    Source,
    Traffic,
)
from watchclock_shared.messages.question import Question
from watchclock_shared.messages.views import Page
from watchclock_shared.site.checks import warnings
from watchclock_shared.site.model import Device, Site
from watchclock_shared.vocabulary import fold

from ..access.roles import needs
from ..context import ask, context
from .source_rows import SourceRow, source_rows
from .unhandled_kinds import unhandled_kinds

T = TypeVar("T")
setup = Blueprint("setup", __name__)
_DEVICES_IN_FULL = 5  # any more are a list, from which one is chosen
_SOURCES_ON_A_PAGE = 20


@dataclass(frozen=True)
class _Listed:
    """A device, and those of its sources that the search left."""

    device: Device
    rows: list[SourceRow]

    @property
    def has_uncounted(self) -> bool:
        return any(row.counts_for_nothing for row in self.rows)


@setup.get("/setup")
@needs("admin")
def page() -> str:
    notifier = context().web.notifier
    targets = {status.id: status for status in notifier.targets} if notifier else {}
    reports = {status.id: status for status in notifier.reports} if notifier else {}
    if request.args.get("only") == "pushes":  # for setup.js, after a test
        return render_template("setup_pushes.html", targets=targets, reports=reports)
    site = context().site
    beat = context().web.beat
    # This page is most needed when something is down, so what cannot be asked is left empty.
    traffic = Traffic(requests={}, wrong_tokens=[])
    devices = {}
    sources = []
    never_seen = []
    with suppress(Refusal):
        devices = {device.id: device for device in _every_page(AskDevices)}
        sources = ask(AskSources())
        unseen = {point.id for point in _every_page(AskCheckpoints) if point.last_seen_at is None}
        never_seen = [point for point in site.checkpoints if point.id in unseen]
    listed = _listed(site, sources)
    in_full = len(listed) <= _DEVICES_IN_FULL
    if not in_full:
        silent = {device.id for device in devices.values() if device.silent}
        listed.sort(key=lambda each: (each.device.id not in silent, not each.has_uncounted))
    with suppress(Refusal):
        traffic = ask(AskTraffic([each.device.id for each in listed] if in_full else []), "ingest")
    host = urlsplit(request.host_url).hostname or "localhost"
    return render_template(
        "setup.html",
        warnings=list(warnings(site)),
        clock_question=beat.clock_question if beat else None,
        ingest=_ingest_url(host),
        is_local=host in ("localhost", "127.0.0.1", "::1"),
        devices=devices,
        listed=listed,
        in_full=in_full,
        is_large=len(site.devices) > _DEVICES_IN_FULL or len(sources) > _SOURCES_ON_A_PAGE,
        page_number=max(request.args.get("page", 1, type=int), 1),
        page_size=_SOURCES_ON_A_PAGE,
        traffic=traffic,
        unhandled=unhandled_kinds(sources, site),
        never_seen=never_seen,
        targets=targets,
        reports=reports,
    )


def _listed(site: Site, sources: list[Source]) -> list[_Listed]:
    """By the query: `device` is an id, `find` is part of a name, and `show` is a sort of source."""
    chosen = request.args.get("device")
    text = fold(request.args.get("find", ""))
    show = request.args.get("show")
    listed = []
    for device_id, rows in source_rows(sources, site).items():
        device = site.device[device_id]
        is_named = text in fold(device.label) or text in device.id
        kept = [row for row in rows if (is_named or row.mentions(text)) and _is_of_sort(row, show)]
        if chosen in (None, "", device.id) and (kept or (is_named and not show)):
            listed.append(_Listed(device, kept))
    return listed


def _is_of_sort(row: SourceRow, sort: str | None) -> bool:
    if sort == "uncounted":
        return row.counts_for_nothing
    if sort == "new":
        return row.lines is not None
    return True


def _ingest_url(host: str) -> str:
    if ":" in host:
        host = f"[{host}]"  # an IPv6 address
    return f"http://{host}:{context().ingest_port}"


def _every_page(question: Callable[..., Question[Page[T]]]) -> Iterator[T]:
    cursor = None
    while True:
        found = ask(question(limit=LONGEST_PAGE, cursor=cursor))
        yield from found.items
        cursor = found.next
        if not cursor:
            return
