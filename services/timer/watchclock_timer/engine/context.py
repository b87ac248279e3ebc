"""What monitors and commands are handed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from watchclock_shared.features import Rule
from watchclock_shared.messages.question import Done, Question
from watchclock_shared.messages.topics import Thing
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import Job
from watchclock_shared.time.spans import Span

from .agenda import Agenda
from .ledger.ledger import Ledger

T = TypeVar("T")
Errand = Callable[[Any], Question[Done]]
"""It is handed a snapshot on a thread of its own, and gives a command for the timer to obey."""


@dataclass(frozen=True, kw_only=True)
class Hooks:
    """All that features hand to the engine and to the features before them. See `Feature`."""

    reactions: Mapping[type, Sequence[Callable[[Any, Any], None]]]
    additions: Mapping[type, Sequence[Callable[[Any, Any], Any]]]
    parts_by_class: Mapping[type, Sequence[Any]]
    minding: Mapping[Rule, str]
    """The monitor that looks again when an alert of each rule is acknowledged, if any does."""

    def parts(self, kind: type[T]) -> Sequence[T]:
        return self.parts_by_class.get(kind, ())


class Context:
    """The ledger, the site file, the agenda and the time judged so far."""

    def __init__(self, host: Host, ledger: Ledger, agenda: Agenda, hooks: Hooks, epoch: str) -> None:
        self.ledger = ledger
        self.agenda = agenda
        self.hooks = hooks
        self.data = host.data
        self.clock = host.clock
        self.epoch = epoch
        """New at each start and part of every id, so that ids from a restored ledger repeat no others."""
        self.site = host.site
        """The site file as it is now."""
        self.perhaps_edited_since: int | None = None
        """After a start, how old the site file's last edit may be, since nobody was there to see it."""
        self.now = ledger.head.judged_until
        """The time being judged. It is ingest's, so it is behind the clock while there is a backlog."""
        self.outage: Span = (0, 0)
        """The latest time when ingest was not listening. While it is being judged, `now` is inside it."""
        self.touched: dict[tuple[Thing, str], bool] = {}
        """Whose retained state is out of date, and whether that is urgent."""
        self.after_commit: list[Job] = []
        """What must be done outside the ledger, once the present transaction is safe."""
        self.errands: list[Errand] = []
        """Slow work to start then."""
        self.pruning: Iterator[object] | None = None
        """The rest of a pruning that is under way."""
        self.being_judged: tuple[str, str] | None = None
        """The monitor and subject, while one that fell due is being judged."""

    def announce(self, notice: object) -> None:
        """Tells the features that react to this sort of notice, at once and within the same step."""
        for react in self.hooks.reactions.get(type(notice), ()):
            react(self, notice)

    def wake(self, monitor: str, subject: str, at: int = 0) -> None:
        """Has a monitor judge one of its subjects at that time, or by default as soon as time moves on."""
        if at <= self.now and (monitor, subject) == self.being_judged:
            raise ValueError("A subject that wakes itself for now would be judged for ever")
        self.agenda.wake(monitor, subject, max(at, self.now))

    def touch(self, thing: Thing, name: str, urgent: bool = True) -> None:
        """Has that thing's retained state published again."""
        if urgent or (thing, name) not in self.touched:
            self.touched[thing, name] = urgent

    def listening_since(self, start: int) -> int:
        """The end of the last time after `start` when nothing could be heard, or 0 if there was none."""
        return max([self.outage[1], *(end for _, end in self.ledger.stretches.not_listening_since(start))])

    def start_again_at(self, now: int) -> None:
        """Forgets what was worked out from the old times, once the ledger has been re-dated."""
        self.now = now
        self.outage = (0, 0)
        self.agenda.clear()
        self.pruning = None
