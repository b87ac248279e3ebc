"""History's one filter, which lives in the URL and follows every link."""

from typing import Annotated
from urllib.parse import urlencode

from flask import request
from pydantic import BaseModel, BeforeValidator, Field

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Rule
from watchclock_shared.features.history.messages import AlertFilter, EntryFilter, Filter
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.instants import local
from watchclock_shared.vocabulary import Status
from watchclock_web.core.periods import read_time

_ON_EVERY_TAB = ("checkpoint", "route", "person", "from", "to")


class HistoryQuery(BaseModel):
    checkpoint: str | None = Field(None, max_length=200)
    route: str | None = Field(None, max_length=200)
    person: str | None = Field(None, max_length=200)
    start: str | None = Field(None, alias="from")
    end: str | None = Field(None, alias="to")
    cursor: str | None = None
    # These narrow the alerts, and the next two the raw events.
    status: Annotated[tuple[Status, ...], BeforeValidator(lambda text: text.split(","))] = ()
    rule: Rule | None = None
    text: str | None = Field(None, max_length=200)
    device: str | None = None
    kind: str | None = None
    # These narrow the occurrence book's entries.
    words: str | None = Field(None, max_length=200)
    open: bool = False
    released: bool | None = None

    def as_filter(self, site: Site) -> Filter:
        # When the clocks go back an hour happens twice. Taking the wider reading hides nothing.
        start = read_time("from", self.start, site, 0) or 0
        end = read_time("to", self.end, site, FOREVER)
        if end is not None and end <= start:
            raise Refusal('"To" must be later than "From"')
        return Filter(
            checkpoint=self.checkpoint, route=self.route, person=self.person, start=start, end=end or FOREVER
        )

    @property
    def alerts(self) -> AlertFilter:
        return AlertFilter(status=self.status, rule=self.rule, text=self.text)

    @property
    def entries(self) -> EntryFilter:
        return EntryFilter(words=self.words, only_open=self.open, released=self.released)


def link_to_tab(path: str, **changes: str | None) -> str:
    kept = {name: request.args.get(name) for name in _ON_EVERY_TAB}
    return _link(path, kept | changes)


def link_to_page(cursor: str | None) -> str:
    return _link(request.path, {**request.args.to_dict(), "cursor": cursor})


def for_time_field(at: int, site: Site) -> str:
    """A browser's field shows nothing for a time with an offset, and the next Filter would then drop it."""
    if at in (0, FOREVER):
        return ""
    moment = local(at, site.zone)
    return f"{moment:%Y-%m-%dT%H:%M:%S}".removesuffix(":00")


def _link(path: str, parameters: dict[str, str | None]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, safe=":,")
    return f"{path}?{query}" if query else path
