"""What someone is shown before signing on."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from .book import Entry
from .evidence import Lapse, Mute
from .question import Question
from .rounds import Round
from .shifts import GuardShift
from .views import Alert, DeviceView

T = TypeVar("T")


@dataclass
class Some(Generic[T]):
    """The most pressing of a list, and how many it has in all."""

    shown: list[T]
    count: int


@dataclass
class Named(Generic[T]):
    """With the name of the checkpoint or route that it is about."""

    name: str
    item: T


@dataclass(kw_only=True)
class Handover:
    """`notes`, `cleared`, `rounds` and `lapses` go back to `since`. The rest is how things stand."""

    since: int
    on_duty: list[GuardShift]
    may_start_anew: list[int]  # the numbers of those of `on_duty` that a sign-on would end as forgotten
    must_be_staffed: bool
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
