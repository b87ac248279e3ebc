"""What someone is shown before signing on."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from watchclock_shared.features.book.messages import Entry
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.features.shifts.alerts import HandoverCounts
from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Lapse, Mute
from watchclock_shared.messages.question import Question

T = TypeVar("T")


@dataclass
class Some(Generic[T]):
    """The most pressing of a list, and how many it has in all."""

    shown: list[T]
    count: int


@dataclass
class Named(Generic[T]):
    """An item with the name of the checkpoint or route that it is about."""

    name: str
    item: T


@dataclass(kw_only=True)
class Handover:
    """What the next guard must know. `notes`, `cleared`, `rounds` and `lapses` go back to `since`."""

    since: int
    on_duty: list[GuardShift]
    may_start_anew: list[int]  # the numbers of those of `on_duty` that a sign-on would end as forgotten
    guards_needed: int  # with fewer than this on from now, an alert would open
    notes: Some[GuardShift]
    standing: Some[Alert]
    cleared: Some[Alert]  # with nobody having seen them
    rounds: Some[Round]
    lapses: Some[Named[Lapse]]
    mutes: Some[Named[Mute]]
    silent: Some[DeviceView]
    entries: Some[Entry]


@dataclass
class AskHandover(Question[Handover]):
    pass


def summarise(handover: Handover) -> HandoverCounts:
    sorts = ("standing", "rounds", "lapses", "mutes", "silent", "entries", "notes")
    return HandoverCounts(
        cleared=len(handover.cleared.shown), **{sort: getattr(handover, sort).count for sort in sorts}
    )
