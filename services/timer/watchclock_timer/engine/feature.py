"""What a feature hands to the engine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

from watchclock_shared.messages.records import Record
from watchclock_shared.messages.topics import Thing
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Site

from .arrivals import Arrival
from .commands import Obey
from .context import Context, Hooks
from .ledger.ledger import Ledger
from .ledger.store import Store
from .monitor import Monitor
from .queries import Answerer, Lane, Snapshot


class Announcer(Protocol):
    """Publishes something of its own beside the retained state, as for Home Assistant's discovery."""

    def announce(self, thing: Thing, name: str, site: Site, /) -> None:
        """Publishes what goes with that thing's state, which is about to be published or cleared."""

    def announce_again(self) -> None:
        """Forgets what was announced, since the broker may have lost it."""


@dataclass(frozen=True, kw_only=True)
class StateTopic:
    """One sort of thing whose state is retained on the broker. `context.touch` has one published again."""

    thing: Thing
    names: Callable[[Snapshot], Iterable[str]]
    views: Callable[[Snapshot, list[str]], Iterable[Any]]
    """The state of each of those names that still exists. A view is a dataclass with an `id`."""
    cost: Callable[[Site, str], int] = lambda site, name: 1
    """How many checkpoints could be published in the time that this one takes."""
    changes_at: Callable[[Any], int | None] = lambda view: None
    """When a view will change with nothing judged, so that nothing else would publish it."""


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Plain data, of which a feature gives only what it needs. `features/__init__.py` lists them all."""

    stores: Sequence[type[Store]] = ()
    """They are re-dated and pruned in this order."""
    monitors: Sequence[type[Monitor]] = ()
    commands: Sequence[Obey] = ()
    """Here, in `queries` and in `reactions`, a function's second parameter says which message it takes."""
    queries: Mapping[Lane, Sequence[Answerer]] = field(default_factory=dict)
    raw_events: Mapping[type[Record], Callable[[Ledger, Any, int], Arrival]] = field(default_factory=dict)
    """By sort of record, what stores its events before any monitor hears it."""
    topics: Sequence[StateTopic] = ()
    announcers: Sequence[Callable[[Host], Announcer]] = ()
    before_writing: Sequence[Callable[[Context], None]] = ()
    """What it does whenever the judge takes up the ledger, before any monitor can write there."""

    # A feature imports only those before it in the list. These three let it take part in their work.
    reactions: Sequence[Callable[[Context, Any], None]] = ()
    """What it does when an earlier feature calls `context.announce` with a notice."""
    additions: Mapping[type, Callable[[Snapshot, Any], Any]] = field(default_factory=dict)
    """By class of answer, what it adds when an earlier feature calls `snapshot.completed`."""
    parts: Sequence[object] = ()
    """What an earlier feature looks up by its class with `hooks.parts`, such as `HistoryRows`."""


class Features:
    """What a list of features has between them, in the list's order."""

    def __init__(self, listed: Sequence[Feature]) -> None:
        self.stores = [store for each in listed for store in each.stores]
        self.monitors = [monitor for each in listed for monitor in each.monitors]
        self.commands = {_takes(obey): obey for each in listed for obey in each.commands}
        self.queries = {
            _takes(answer): (lane, answer)
            for each in listed
            for lane, answers in each.queries.items()
            for answer in answers
        }
        self.raw_events = {sort: store for each in listed for sort, store in each.raw_events.items()}
        self.topics = {topic.thing: topic for each in listed for topic in each.topics}
        self.announcers = [announcer for each in listed for announcer in each.announcers]
        self.before_writing = [prepare for each in listed for prepare in each.before_writing]
        self.hooks = Hooks(
            reactions=_grouped((_takes(react), react) for each in listed for react in each.reactions),
            additions=_grouped(pair for each in listed for pair in each.additions.items()),
            parts_by_class=_grouped((type(part), part) for each in listed for part in each.parts),
            minding={rule: each.name for each in self.monitors for rule in each.minds_acknowledgements_of},
        )


def _takes(function: Callable[..., object]) -> type[Any]:
    """The class of message that a function is for, which is that of its second parameter."""
    _, message, *_ = function.__annotations__.values()
    return cast(type[Any], message)


def _grouped(pairs: Iterable[tuple[type, Any]]) -> dict[type, list[Any]]:
    grouped: dict[type, list[Any]] = {}
    for key, value in pairs:
        grouped.setdefault(key, []).append(value)
    return grouped
