"""All that the template is given: the `Document`, with as many rows as can be typeset in good time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from watchclock_reports.document import Document
from watchclock_reports.document.front_page import FrontPage
from watchclock_reports.document.parts import Column, Row, Section
from watchclock_reports.document.rounds import GridRow
from watchclock_shared.features.book.messages import ReleasedEntry
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.text.language import in_a_gap, later, say, say_as, spoken
from watchclock_shared.text.sentence import commas, headed, spaced

MOST_ENTRIES = 2000
MOST_CHARACTERS = 600_000
MOST_PHOTOS = 750
MOST_COLUMNS = 50
MOST_COLUMNS_WITH_TIMES = 16

_LATEST = later("These are the latest {shown} of {all}.")
_WORST = later("These are the worst {shown} of {all}.")
_FIRST = later("These are the first {shown} of {all}.")

# Han characters take different forms by region, and Noto Sans CJK has a family for each.
_HAN_REGIONS = {
    "Asia/Tokyo": "JP",
    "Asia/Seoul": "KR",
    "Asia/Taipei": "TC",
    "Asia/Hong_Kong": "HK",
    "Asia/Macau": "HK",
}
_SIMPLIFIED_CHINESE = "SC"


@dataclass
class PrintedSection:
    kind: str
    title: str
    about: list[str]
    left_out: str | None
    columns: list[Column]
    first_column: int  # a grid with more points than fit across is printed in several parts
    legend: list[list[str]]
    rows: list[Any]
    total: Row | None


@dataclass
class Content:
    language: str
    han_region: str
    words: dict[str, str]
    """All that the template says by itself. It fills any gaps that are left."""
    front: FrontPage
    more: list[list[str | None]]
    """For each list on page one, what to say after none of its statements, after one, and so on."""
    verdict_words: dict[str, str]
    annex: list[PrintedSection]


def content_of(report: Report, document: Document) -> Content:
    entries = {entry.number for entry in printed_entries(document)}
    return Content(
        language=spoken()[:2],
        han_region=_HAN_REGIONS.get("" if spoken() == "zh" else report.timezone, _SIMPLIFIED_CHINESE),
        words=_words(report, document.front),
        front=document.front,
        more=[
            [each.more(shown) for shown in range(len(each.statements) + 1)] for each in document.front.lists
        ],
        verdict_words={verdict: words for verdict, words in ROUND_WORDS.items() if verdict},
        annex=[part for section in document.annex for part in _parts(_printed(section, entries))],
    )


def _words(report: Report, front: FrontPage) -> dict[str, str]:
    return {
        "heading": say("Patrol report and daily activity report") if report.daily else say("Patrol report"),
        "title": headed(say("Patrol report"), commas(front.site, front.period)),
        "only_route": say("Only the route {route}"),
        "only_guard": say("Only what was done by {name}"),
        "as_of": say("As of {time}. Times are in {zone}.", time=front.as_of, zone=front.timezone),
        "foot": " · ".join(
            map(
                in_a_gap,
                [say("Patrol report"), front.period, front.timezone, say("as of {time}", time=front.as_of)],
            )
        ),
        "page": say("Page {page} of {pages}"),
        "statement": say("{heading}: {rest}"),
        "comma": say_as("between phrases", ", ").strip(),
        "annex": say("Annex"),
        "verdict_and_who": say("Verdict, and who"),
        "no_room": say("Photographs with no room here: {count}. A shorter period's PDF has them."),
    }


def printed_entries(document: Document) -> list[ReleasedEntry]:
    """The entries that have room. Those about earlier periods get it first, and then the latest."""
    entries = [
        entry for section in reversed(document.annex) if section.kind == "entries" for entry in section.items
    ]
    return _latest_within(entries[-MOST_ENTRIES:], MOST_CHARACTERS, lambda entry: len(entry.text))


def pictured_entries(printed: list[ReleasedEntry]) -> list[ReleasedEntry]:
    """Those whose photographs are printed. More would make each too small to show anything."""
    return _latest_within(
        [entry for entry in printed if entry.photos], MOST_PHOTOS, lambda entry: entry.photos
    )


def _printed(section: Section[Any], entries: set[int]) -> PrintedSection:
    most = section.most_printed
    items = list(section.items)
    if section.kind == "entries":
        which, shown = _LATEST, [entry for entry in items if entry.number in entries]
    elif section.choose:
        which, shown = _WORST, section.choose(items, most)
    else:
        which, shown = (_LATEST, items[-most:]) if section.is_a_log else (_FIRST, items[:most])
    left_out = spaced(
        say(which, shown=len(shown), all=len(items)),
        say("The figures include the rest, and the report on screen lists them."),
    )
    return PrintedSection(
        kind=section.kind,
        title=section.title,
        about=section.sentences,
        left_out=left_out if len(shown) < len(items) else None,
        columns=list(section.columns),
        first_column=1,
        legend=list(map(list, section.legend.items())),
        rows=list(map(section.row, shown)),
        total=section.total,
    )


def _parts(section: PrintedSection) -> Iterator[PrintedSection]:
    if section.kind != "grid":
        yield section
        return
    for first in range(0, len(section.columns), MOST_COLUMNS):
        part = slice(first, first + MOST_COLUMNS)
        columns = section.columns[part]
        rows = [
            _part_of(row, part, has_times=len(columns) <= MOST_COLUMNS_WITH_TIMES) for row in section.rows
        ]
        yield replace(section, columns=columns, first_column=first + 1, rows=rows)


def _part_of(row: GridRow, part: slice, has_times: bool) -> GridRow:
    return replace(row, cells=row.cells[part], visits=row.visits[part] if has_times else [])


def _latest_within(
    entries: Sequence[ReleasedEntry], room: int, size: Callable[[ReleasedEntry], int]
) -> list[ReleasedEntry]:
    totals = accumulate(map(size, reversed(entries)))
    fitting = sum(total <= room for total in totals)
    return list(entries[len(entries) - fitting :])
