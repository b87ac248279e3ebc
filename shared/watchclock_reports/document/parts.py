"""What the annex is made of: sections, most of which are tables of lines of text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from watchclock_shared.features.rounds.messages import Round, RoundVerdict
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.text.counts import say_number

Item = TypeVar("Item")
Style = Literal["plain", "strong", "quiet", "small", "evidence", "alarm"] | RoundVerdict
MOST_ROWS = 1000


@dataclass(frozen=True, slots=True)
class Link:
    """Where some text leads on screen: to a `section` of this report, or to a `path` for staff alone.

    With both, staff get the path. Either is given the report's period, if `in_period`, and the `query`.
    The section "" is page one.
    """

    path: str | None = None
    section: str | None = None
    query: dict[str, str] = field(default_factory=dict)
    in_period: bool = True


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    style: Style = "plain"
    link: Link | None = None


Cell = list[Line]


@dataclass(frozen=True, slots=True)
class Column:
    title: str
    width: int = 0  # on paper, in millimetres; a column with none takes what is left
    is_number: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    cells: list[Cell]
    judged: Lapse | Round | None = None  # what a supervisor can excuse from here


@dataclass(frozen=True, kw_only=True)
class Section(Generic[Item]):
    """One part of the annex. Its rows are made only as they are shown, since there may be thousands."""

    name: str  # its id on the page
    title: str
    items: Sequence[Item]
    row: Callable[[Item], object]
    """Gives a `Row` for a table. The other kinds have rows of their own."""
    kind: Literal["table", "grid", "hours", "entries"] = "table"
    columns: Sequence[Column] = ()
    total: Row | None = None
    legend: dict[str, str] = field(default_factory=dict)
    about: Sequence[str | None] = ()  # sentences that go above its rows
    is_a_log: bool = True
    """Its items are oldest first, and the latest matter most. Otherwise the first do."""
    most_printed: int = MOST_ROWS
    choose: Callable[[list[Item], int], list[Item]] | None = None
    """Picks those to print, if there are too many and it is not simply the latest or the first."""

    @property
    def sentences(self) -> list[str]:
        return list(filter(None, self.about))


def page_at(path: str) -> Link:
    return Link(path, in_period=False)


def captioned(text: str, *captions: str | None, link: Link | None = None) -> Cell:
    return [Line(text, link=link), *(Line(caption, "small") for caption in captions if caption)]


def verdict_line(verdict: RoundVerdict | None) -> Line:
    return Line(ROUND_WORDS[verdict], verdict or "quiet")


def count_cell(count: int, style: Style = "plain", link: Link | None = None) -> Cell:
    """A count. Zero is faint and leads nowhere, so that the eye finds where something happened."""
    return [Line(say_number(count), style, link) if count else Line("0", "quiet")]


def evidence_cell(reasons: Sequence[str], evidence: Sequence[str]) -> Cell:
    """A guard's own words come first, and are larger than the evidence."""
    return [*map(Line, reasons), *(Line(sentence, "evidence") for sentence in evidence)]
