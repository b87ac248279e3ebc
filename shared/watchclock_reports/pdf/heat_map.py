"""The PDF's heat map, with a row for each day and the worst that happened in each of its hours."""

from dataclasses import dataclass
from datetime import date

from watchclock_reports.words import HOUR_WORDS, HourClass, hour_class
from watchclock_shared.features.reports.messages import Day, Report

MOST_DAYS = 732


@dataclass
class LegendEntry:
    kind: HourClass
    words: str


@dataclass
class DayRow:
    weekday: str
    date: str
    starts_month: bool
    hours: list[HourClass]


@dataclass
class HeatMap:
    legend: list[LegendEntry]
    days: list[DayRow]
    left_out: str | None
    """A sentence that says how many are not shown, if any."""


def heat_map_of(report: Report) -> HeatMap:
    left_out = None
    if len(report.days) > MOST_DAYS:
        left_out = f"These are the first {MOST_DAYS:,} of {len(report.days):,} days."
    return HeatMap(
        legend=[LegendEntry(kind, words) for kind, words in HOUR_WORDS.items()],
        days=[_day_row(day) for day in report.days[:MOST_DAYS]],
        left_out=left_out,
    )


def _day_row(day: Day) -> DayRow:
    when = date.fromisoformat(day.date)
    return DayRow(
        weekday=f"{when:%a}",
        date=f"{when.day} {when:%b %y}",
        starts_month=when.day == 1,
        hours=[hour_class(hour) for hour in day.hours],
    )
