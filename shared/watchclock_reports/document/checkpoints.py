"""The annex's figures for whatever has a time limit of its own, and its map of days by hours."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from watchclock_reports import remarks
from watchclock_reports.compliance import formula, say_compliance, working
from watchclock_reports.words import DASH, HOUR_WORDS, HourClass, hour_class, percent
from watchclock_shared.features.reports.messages import Day, Figures, Report
from watchclock_shared.text.counts import say_number
from watchclock_shared.text.language import later, say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_date, say_duration
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import Verdict

from .parts import Cell, Column, Line, Link, Row, Section, Style, captioned, count_cell

_IN_THEIR_OWN_ORDER = 50
_MOST_DAYS = 732
_WIDTHS = {
    later("Threshold"): 19,
    later("Visits"): 16,
    later("Missed"): 14,
    later("Cannot tell"): 15,
    later("Excused"): 16,
    later("Longest gap"): 21,
    later("Duty time watched"): 18,
    later("Compliance"): 20,
}


def places(report: Report) -> Section[Figures]:
    """Patrol points and posts, with the sum behind compliance."""
    listed = [item for item in remarks.tabled(report) if item.kind.is_a_place]
    return _table(
        report, "checkpoints", say("Posts and points"), listed, _how_it_adds_up(report) if listed else []
    )


def jobs(report: Report) -> Section[Figures]:
    listed = [item for item in remarks.tabled(report) if item.kind.is_pinged]
    in_total = any(item.in_total for item in listed)
    return _table(
        report,
        "jobs",
        say("Jobs"),
        listed,
        _how_it_adds_up(report) if in_total else [say(remarks.JOBS_APART)],
    )


def welfare_checks(report: Report) -> Section[Figures]:
    listed = [item for item in report.items if item.kind.is_a_check_call]
    return _table(report, "welfare", say("Welfare checks"), listed, [say(remarks.WELFARE_APART)])


def _how_it_adds_up(report: Report) -> list[str]:
    apart_from_rounds = [say(remarks.BY_THRESHOLD)] if report.routes else []
    return [*apart_from_rounds, *working(report), *remarks.remarks(report), formula(report)]


def _table(
    report: Report, name: str, title: str, items: list[Figures], about: Sequence[str]
) -> Section[Figures]:
    if len(items) > _IN_THEIR_OWN_ORDER:
        items = remarks.worst_first(items)
        about = [*about, say("The worst come first.")]
    has_compliance = not any(item.kind.is_a_check_call for item in items)
    columns = [Column(say(title), width, is_number=True) for title, width in _WIDTHS.items()]
    return Section(
        name=name,
        title=title,
        about=about,
        columns=[Column(say("Name")), *(columns if has_compliance else columns[:-1])],
        items=items,
        row=_row,
        total=_row(report.total) if len(items) > 1 and items[0].in_total else None,
        is_a_log=False,
    )


def _row(item: Figures) -> Row:
    link = Link(f"/checkpoints/{item.checkpoint}") if item.checkpoint else None
    name = [Line(isolated(item.name), link=link)]
    if item.carried_over:
        name.append(
            Line(say("{count} carried over", count=item.carried_over), "small", Link(section="carried"))
        )
    if rounds := item.on_rounds:
        name.append(
            Line(
                say_counted(
                    "Visited on {some} of {count} rounds",
                    "Visited on {some} of {count} rounds",
                    rounds.expected,
                    some=rounds.visited,
                ),
                "small",
            )
        )
    visits = captioned(
        say_number(item.visits),
        say("+{count} elsewhere", count=item.covered_visits) if item.covered_visits else None,
    )
    if item.is_only_on_routes:
        return Row(
            [
                name,
                [Line(say("Rounds only"), "quiet")],
                visits,
                *([Line(DASH, "quiet")] for _ in list(_WIDTHS)[2:]),
            ]
        )

    def lapses(verdict: Verdict, style: Style = "plain") -> Cell:
        query: dict[str, str] = {"checkpoint": item.checkpoint, "verdict": verdict}
        return count_cell(getattr(item, verdict), style, Link(section="lapses", query=query))

    said = say_compliance(item)
    compliance = [Line(said.before or "", "small"), Line(said.figure), Line(said.after or "", "small")]
    cells = [
        name,
        [Line(say_duration(item.threshold_seconds * SECOND) if item.threshold_seconds else "", "quiet")],
        visits,
        lapses("missed", "alarm"),
        lapses("unverified"),
        lapses("excused"),
        [Line(say_duration(item.longest_gap_seconds * SECOND) if item.longest_gap_seconds else DASH)],
        [Line(percent(item.watched_share))],
        [line for line in compliance if line.text],
    ]
    return Row(cells[:-1] if item.kind.is_a_check_call else cells)


@dataclass(frozen=True, slots=True)
class DayRow:
    weekday: str
    date: str
    starts_month: bool
    hours: list[HourClass]
    visits: list[int]


def day_by_hour(report: Report) -> Section[Day]:
    about = say("Each hour shows the worst that happened in it, at any checkpoint.")
    if report.routes:
        about = say("Each hour shows the worst that happened in it, at any checkpoint with a threshold.")
    return Section(
        name="hours",
        title=say("Day by hour"),
        kind="hours",
        about=[about],
        legend={str(kind): words for kind, words in HOUR_WORDS.items()},
        items=report.days if remarks.has_compliance(report) else [],
        row=_day_row,
        is_a_log=False,
        most_printed=_MOST_DAYS,
    )


def _day_row(day: Day) -> DayRow:
    when = date.fromisoformat(day.date)
    return DayRow(
        weekday=say_date(when, "E"),
        date=say_date(when, "yyMMMd"),
        starts_month=when.day == 1,
        hours=[hour_class(hour) for hour in day.hours],
        visits=[hour.visits for hour in day.hours],
    )
