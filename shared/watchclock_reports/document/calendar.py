"""Page one's calendar, in which each day has the gravest verdict of anything that happened on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.messages import GRAVEST_FIRST, RoundVerdict
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.text.times import say_date
from watchclock_shared.time.instants import local, rfc3339
from watchclock_shared.time.periods import between

from .exceptions import listed_lapses
from .parts import Link

_MOST_DAYS = 62
_MOST_MONTHS = 36


@dataclass(frozen=True, slots=True)
class Square:
    """A day, or in a long period a month. One with no verdict had nothing to judge."""

    label: str
    verdict: RoundVerdict | None = None
    words: str = ""
    link: Link | None = None


@dataclass(frozen=True, slots=True)
class Calendar:
    across: int
    headings: list[str]
    squares: list[Square]
    legend: dict[str, str]


def calendar_of(report: Report) -> Calendar | None:
    """None for a shift or a day, which needs none."""
    zone = ZoneInfo(report.timezone)
    first, last = (local(at, zone).date() for at in (report.start, report.end - 1))
    verdicts: dict[date, RoundVerdict] = {}
    for day, verdict in _verdicts(report, zone):
        if first <= day <= last:
            verdicts[day] = min(verdict, verdicts.get(day, "done"), key=GRAVEST_FIRST.index)
    if (last - first).days < 2 or not verdicts:
        return None
    if (last - first).days >= _MOST_DAYS:
        first, last = min(verdicts), max(verdicts)
    days = [first + timedelta(days=step) for step in range((last - first).days + 1)]

    def square(label: str, its_days: list[date]) -> Square:
        verdict = min(filter(None, map(verdicts.get, its_days)), key=GRAVEST_FIRST.index, default=None)
        start, end = between(its_days[0], its_days[-1] + timedelta(days=1), zone)
        link = Link(section="", query={"from": rfc3339(start), "to": rfc3339(end)})
        return Square(label, verdict, ROUND_WORDS[verdict], link) if verdict else Square(label)

    legend = {str(each): ROUND_WORDS[each] for each in ("done", *GRAVEST_FIRST[:-1])}
    if len(days) > _MOST_DAYS:
        months = [
            square(label, list(its_days))
            for label, its_days in groupby(days, key=lambda day: say_date(day, "yyMMM"))
        ]
        return Calendar(4, [], months[-_MOST_MONTHS:], legend)
    starts_a_month = {first, *(day for day in days if day.day == 1)} if first.month != last.month else set()
    squares = [
        square(say_date(day, "MMMd") if day in starts_a_month else str(day.day), [day]) for day in days
    ]
    weekdays = [say_date(first + timedelta(days=step - first.weekday()), "E") for step in range(7)]
    return Calendar(7, weekdays, [Square("")] * first.weekday() + squares, legend)


def _verdicts(report: Report, zone: ZoneInfo) -> Iterator[tuple[date, RoundVerdict]]:
    """Each verdict with its date. A date may come many times."""

    def during(start: int, end: int, verdict: RoundVerdict) -> Iterator[tuple[date, RoundVerdict]]:
        first, last = (local(at, zone).date() for at in (max(start, report.start), min(end, report.end) - 1))
        return ((first + timedelta(days=step), verdict) for step in range(max((last - first).days, 0) + 1))

    yield from ((date.fromisoformat(day), verdict) for day, verdict in report.round_days.items())
    for day in report.days:
        if any(hour.on_duty for hour in day.hours):
            was_unseen = any(hour.blind for hour in day.hours) and not any(hour.visits for hour in day.hours)
            yield date.fromisoformat(day.date), "unverified" if was_unseen else "done"
    for lapse in listed_lapses(report):
        yield from during(lapse.due_at, lapse.end or report.as_of, lapse.verdict)
    for short in report.staffed.shortfalls if report.staffed else ():
        yield from during(short.start, short.end, short.verdict)
    for drill in report.drills_not_answered:
        yield local(drill.due_at, zone).date(), "missed" if drill.outcome == "unanswered" else "unverified"
