"""The PDF's figures: the summary on its first page, the tables of checkpoints, and the heat map."""

from dataclasses import dataclass, replace
from datetime import date
from zoneinfo import ZoneInfo

from watchclock_reports.compliance import SaidCompliance, formula, say_compliance, working
from watchclock_reports.guard_words import chosen_guard
from watchclock_reports.remarks import (
    BY_THRESHOLD,
    JOBS_APART,
    NOT_BEGUN,
    WELFARE_APART,
    has_begun,
    remarks,
    tabled,
    worst_checkpoints,
)
from watchclock_reports.words import DASH, HOUR_WORDS, HourClass, hour_class, percent, period, route_names
from watchclock_shared.features.reports.messages import Day, Figures, Report
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_duration, say_stamp
from watchclock_shared.time.durations import SECOND

MOST_CHECKPOINTS = 1000

MOST_DAYS = 732


@dataclass
class FigureRow:
    name: str
    threshold: str
    visits: str
    covered_visits: str | None
    missed: str
    unverified: str
    excused: str
    longest_gap: str
    watched: str
    compliance: SaidCompliance
    carried_over: str | None


@dataclass
class Checkpoints:
    points: list[FigureRow]
    """Patrol points and posts."""
    total: FigureRow
    jobs: list[FigureRow]
    jobs_apart: str | None
    """A sentence that says that the total leaves jobs out, if it does."""
    welfare: list[FigureRow]
    welfare_apart: str
    left_out: str | None
    """A sentence that says how many are not shown, if any."""


def checkpoints_of(report: Report) -> Checkpoints:
    listed = tabled(report)
    shown = worst_checkpoints(listed, MOST_CHECKPOINTS)
    left_out = None
    if len(shown) < len(listed):
        left_out = (
            f"These are the worst {len(shown):,} of {len(listed):,} checkpoints, most missed first. "
            f"The other {len(listed) - len(shown):,} are in the CSV, and the totals include them."
        )
    return Checkpoints(
        points=[figure_row(item) for item in shown if item.kind.is_a_place],
        total=figure_row(replace(report.total, name="All checkpoints")),
        jobs=[figure_row(item) for item in shown if item.kind.is_pinged],
        jobs_apart=JOBS_APART if any(item.kind.is_pinged and not item.in_total for item in listed) else None,
        welfare=[figure_row(item) for item in listed if item.kind.is_a_check_call],
        welfare_apart=WELFARE_APART,
        left_out=left_out,
    )


def figure_row(item: Figures) -> FigureRow:
    row = FigureRow(
        name=isolated(item.name),
        threshold=say_duration(item.threshold_seconds * SECOND) if item.threshold_seconds else "",
        visits=f"{item.visits:,}",
        covered_visits=f"+{item.covered_visits:,}" if item.covered_visits else None,
        missed=f"{item.missed:,}",
        unverified=f"{item.unverified:,}",
        excused=f"{item.excused:,}",
        longest_gap=say_duration(item.longest_gap_seconds * SECOND) if item.longest_gap_seconds else DASH,
        watched=percent(item.watched_share),
        compliance=say_compliance(item),
        carried_over=f"{item.carried_over:,} carried over" if item.carried_over else None,
    )
    if item.is_only_on_routes:
        return replace(row, threshold="Rounds only", missed=DASH, unverified=DASH, excused=DASH)
    return row


@dataclass
class Summary:
    site: str
    route: str | None
    """Its name, if the report was narrowed to one."""
    guard: str | None
    """His name, if the report is of what one person did."""
    period: str
    timezone: str
    as_of: str
    is_unfinished: bool
    not_begun: str | None
    """A sentence that stands for the whole report, if its period is still to come."""
    has_compliance: bool
    total: FigureRow
    working: list[str]
    formula: str
    tallies: list[str]


def summary_of(report: Report) -> Summary:
    guard = chosen_guard(report)
    return Summary(
        site=isolated(report.site),
        route=isolated(route_names(report)[report.route]) if report.route else None,
        guard=isolated(guard.name) if guard else None,
        period=period(report),
        timezone=report.timezone,
        as_of=say_stamp(report.as_of, ZoneInfo(report.timezone)),
        is_unfinished=has_begun(report) and report.as_of < report.end,
        not_begun=None if has_begun(report) else NOT_BEGUN,
        has_compliance=report.total.compliance_at_least is not None,
        total=figure_row(report.total),
        working=[*([BY_THRESHOLD] if report.routes else []), *working(report), *remarks(report)],
        formula=formula(report),
        tallies=[tally.words() for tally in report.tallies],
    )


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
