"""The Setup page: what an installer needs to connect a device and to see it work."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from flask import Blueprint, render_template, request
from markupsafe import Markup

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.messages import AskCheckpoints
from watchclock_shared.features.devices.messages import AskDevices, AskSources, AskTraffic, Source, Traffic
from watchclock_shared.features.devices.site import Device
from watchclock_shared.messages.question import LONGEST_PAGE, Page, Question
from watchclock_shared.site.examples import is_starter, spare_points
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import fold
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask, context, ingest_url
from watchclock_web.features.site_file.editor import site_editor

from .buttons import setup_buttons, unhandled_kinds
from .sources import SourceRow, source_rows
from .still_unsafe import is_in_utc, still_unsafe
from .supervision import supervision

setup = Blueprint("setup", __name__)
setup.register_blueprint(setup_buttons)
setup.register_blueprint(supervision)
_DEVICES_IN_FULL = 5  # any more are a list, from which one is chosen
_SOURCES_ON_A_PAGE = 20

T = TypeVar("T")


@dataclass(frozen=True)
class _Listed:
    """A device, and those of its sources that the search left."""

    device: Device
    rows: list[SourceRow]

    @property
    def has_uncounted(self) -> bool:
        return any(row.counts_for_nothing for row in self.rows)


class SetupPanel(NamedTuple):
    """One more panel for Setup, which may draw nothing. A later feature lists this among its `parts`."""

    draw: Callable[[], str]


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
    traffic = None
    devices = {}
    sources = []
    visited = None
    with suppress(Refusal):
        devices = {device.id: device for device in every_page(AskDevices)}
        sources = ask(AskSources())
        visited = visited_checkpoints()
    examples = [] if visited is None else spare_points(site, visited)
    listed = _listed(site, sources)
    in_full = len(listed) <= _DEVICES_IN_FULL
    if not in_full:
        silent = {device.id for device in devices.values() if device.silent}
        listed.sort(key=lambda each: (each.device.id not in silent, not each.has_uncounted))
    with suppress(Refusal):
        traffic = ask(AskTraffic([each.device.id for each in listed] if in_full else []), "ingest")
    return render_template(
        "setup.html",
        obstacle=site_editor().obstacle(),
        unsafe=list(still_unsafe(site, examples, visited or (), devices.values())),
        panels=[Markup(panel.draw()) for panel in context().parts(SetupPanel)],
        has_mistake=bool(context().web.host.current.error),
        is_in_utc=is_in_utc(site),
        is_starter=is_starter(site),
        timer_answers=visited is not None,
        clock_question=beat.clock_question if beat else None,
        ingest=ingest_url(),
        devices=devices,
        listed=listed,
        in_full=in_full,
        is_large=len(site.devices) > _DEVICES_IN_FULL or len(sources) > _SOURCES_ON_A_PAGE,
        page_number=max(request.args.get("page", 1, type=int), 1),
        page_size=_SOURCES_ON_A_PAGE,
        traffic=traffic or Traffic(requests={}, wrong_tokens=[]),
        ingest_answers=traffic is not None,
        unhandled=unhandled_kinds(sources, site),
        never_seen=[]
        if visited is None
        else [point for point in site.checkpoints if point.id not in visited],
        targets=targets,
        reports=reports,
    )


def _listed(site: Site, sources: list[Source]) -> list[_Listed]:
    """The devices and sources that the query's `device`, `find` and `show` leave."""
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


def visited_checkpoints() -> set[str]:
    return {point.id for point in every_page(AskCheckpoints) if point.last_seen_at is not None}


def every_page(question: Callable[..., Question[Page[T]]]) -> Iterator[T]:
    cursor = None
    while True:
        found = ask(question(limit=LONGEST_PAGE, cursor=cursor))
        yield from found.items
        cursor = found.next
        if not cursor:
            return
