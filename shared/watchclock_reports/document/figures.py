"""Page one's figures. Each is so many out of so many, and the counts under it make up the difference."""

from collections.abc import Iterator
from dataclasses import dataclass

from watchclock_reports import guard_words
from watchclock_shared.features.drills.alerts import DrillTally
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.reports.rounds import RouteFigures
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.features.shifts.messages import HoursStaffed
from watchclock_shared.text.counts import counted
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.vocabulary import Verdict

from .exceptions import listed_lapses
from .parts import Line, Link
from .rounds import flag_lines, to_rounds

_VERDICTS: tuple[Verdict, ...] = ("missed", "unverified", "excused")


@dataclass(frozen=True, slots=True)
class Figure:
    label: str
    value: Line
    notes: list[Line]
    meaning: str | None = None

    @property
    def text(self) -> str:
        notes = f" ({'; '.join(note.text for note in self.notes)})" if self.notes else ""
        return f"{self.label}: {self.value.text}{notes}."


def figures_of(report: Report) -> Iterator[Figure]:
    """Only those that the site has a use for."""
    if guard := guard_words.chosen_guard(report):
        for field, heading in guard_words.columns(report).items():
            yield Figure(heading, Line(f"{getattr(guard, field):,}"), [])
        return
    if report.routes_total and report.routes_total.rounds:
        yield _rounds(report.routes_total, report.route)
    on_duty = [item for item in report.items if item.duty_seconds or item.missed or item.unverified]
    if places := [item for item in on_duty if item.kind.is_a_place]:
        yield _places(report, places)
    if report.staffed:
        yield _staffed(report.staffed)
    for tally in report.tallies:
        if isinstance(tally, DrillTally) and (due := tally.answered + tally.unanswered + tally.not_run):
            link = Link("/drills", "drills" if due > tally.answered else None)
            notes = [*_note(tally.unanswered, "missed", link), *_note(tally.not_run, "unverified", link)]
            if tally.slowest_seconds is not None:
                notes.append(Line(f"the slowest in {say_duration(tally.slowest_seconds * SECOND)}", "small"))
            yield Figure("Drills answered", Line(f"{tally.answered:,} of {due:,}", link=link), notes)
    if checks := [item for item in on_duty if item.kind.is_a_check_call]:
        yield _in_time(report, "Welfare checks answered", "welfare", checks)
    if jobs := [item for item in on_duty if item.kind.is_pinged]:
        yield _in_time(report, "Runs of jobs", "jobs", jobs)


def _rounds(total: RouteFigures, route: str | None) -> Figure:
    notes = [
        note
        for verdict in _VERDICTS
        for note in _note(getattr(total, verdict), verdict, to_rounds(route, "not-done", verdict=verdict))
    ]
    notes += flag_lines(total, route)
    value = Line(f"{total.done:,} of {total.rounds:,}", link=to_rounds(route, "routes", verdict="done"))
    return Figure("Rounds done", value, notes)


def _places(report: Report, places: list[Figures]) -> Figure:
    """Hours within the time limit. A percentage would read as if it were of rounds too."""
    asked = sum(each.unexcused_seconds for each in places) * SECOND
    overdue: dict[Verdict, int] = {
        "missed": sum(each.overdue_seconds for each in places) * SECOND,
        "unverified": sum(each.unverified_overdue_seconds for each in places) * SECOND,
    }
    notes = []
    for verdict, length in overdue.items():
        times = _lapses(report, places, verdict)
        # The nights inside a long outage have no lapses, and still cannot be told.
        if times or length:
            how_often = f" {counted(times, 'time')}" if times > 1 else " once" if times else ""
            text = f"{ROUND_WORDS[verdict].lower()}{how_often}, for {_length(length)}"
            notes.append(Line(text, "alarm" if verdict == "missed" else "plain", _to_lapses(verdict)))
    kept = _hours_out_of(asked - sum(overdue.values()), asked, is_short=bool(notes))
    meaning = f"Hours within the time limit, at {counted(len(places), 'place')}."
    meaning += " Rounds are counted apart." if report.routes else ""
    return Figure(
        "Posts and points kept", Line(f"{kept} h", link=Link(section="checkpoints")), notes, meaning
    )


def _in_time(report: Report, label: str, section: str, items: list[Figures]) -> Figure:
    """Each lapse counts as one that did not come."""
    lapses = {verdict: _lapses(report, items, verdict) for verdict in _VERDICTS}
    came = sum(each.visits for each in items)
    notes = [note for verdict, count in lapses.items() for note in _note(count, verdict, _to_lapses(verdict))]
    return Figure(
        label, Line(f"{came:,} of {came + sum(lapses.values()):,}", link=Link(section=section)), notes
    )


def _lapses(report: Report, items: list[Figures], verdict: Verdict) -> int:
    these = {each.checkpoint for each in items}
    return sum(lapse.verdict == verdict and lapse.checkpoint in these for lapse in listed_lapses(report))


def _to_lapses(verdict: Verdict) -> Link:
    return Link(section="lapses", query={"verdict": verdict})


def _staffed(hours: HoursStaffed) -> Figure:
    asked, staffed, unverified = (
        each * SECOND for each in (hours.asked_seconds, hours.staffed_seconds, hours.unverified_seconds)
    )
    listed = (each for each in hours.shortfalls if each.verdict == "missed")
    missed = sum((each.guards_needed - each.guards_on) * (each.end - each.start) for each in listed)
    link = Link(section="unstaffed")
    notes = []
    if missed:
        notes.append(Line(f"{_length(missed)} missed", "alarm", link))
    if unverified:
        notes.append(Line(f"{_length(unverified)} cannot tell", "plain", link))
    if (brief := asked - staffed - unverified - missed) >= MINUTE:
        notes.append(Line(f"{_length(brief)} in gaps of under 15 min", "small"))
    return Figure("Hours staffed", Line(_hours_out_of(staffed, asked, is_short=bool(notes))), notes)


def _hours_out_of(part: int, whole: int, is_short: bool) -> str:
    """A shortfall is never rounded away."""
    return f"{_hours(max(min(part, whole - HOUR // 10), 0) if is_short else part)} of {_hours(whole)}"


def _note(count: int, verdict: Verdict, link: Link) -> list[Line]:
    text = f"{count:,} {ROUND_WORDS[verdict].lower()}"
    return [Line(text, "alarm" if verdict == "missed" else "plain", link)] if count else []


def _hours(duration: int) -> str:
    return f"{duration / HOUR:,.1f}".removesuffix(".0")


def _length(duration: int) -> str:
    return say_duration(duration) if duration < 2 * DAY else f"{_hours(duration)} h"
