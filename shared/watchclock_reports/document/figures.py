"""Page one's figures. Each is so many out of so many, and the counts under it make up the difference."""

from collections.abc import Iterator
from dataclasses import dataclass

from watchclock_reports import guard_words
from watchclock_reports.words import how_often
from watchclock_shared.features.drills.alerts import DrillTally, say_slowest
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.reports.rounds import RouteFigures
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.features.shifts.messages import HoursStaffed
from watchclock_shared.text.counts import say_number, say_out_of, say_tally
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.sentence import headed, semicolons, spaced, with_aside, with_stop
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
        notes = semicolons(*(note.text for note in self.notes))
        return with_stop(headed(self.label, with_aside(self.value.text, notes)))


def figures_of(report: Report) -> Iterator[Figure]:
    """Only those that the site has a use for."""
    if guard := guard_words.chosen_guard(report):
        for field, heading in guard_words.columns(report).items():
            yield Figure(heading, Line(say_number(getattr(guard, field))), [])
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
                notes.append(Line(say_slowest(tally.slowest_seconds), "small"))
            yield Figure(say("Drills answered"), Line(say_out_of(tally.answered, due), link=link), notes)
    if checks := [item for item in on_duty if item.kind.is_a_check_call]:
        yield _in_time(report, say("Welfare checks answered"), "welfare", checks)
    if jobs := [item for item in on_duty if item.kind.is_pinged]:
        yield _in_time(report, say("Runs of jobs"), "jobs", jobs)


def _rounds(total: RouteFigures, route: str | None) -> Figure:
    notes = [
        note
        for verdict in _VERDICTS
        for note in _note(getattr(total, verdict), verdict, to_rounds(route, "not-done", verdict=verdict))
    ]
    notes += flag_lines(total, route)
    value = Line(say_out_of(total.done, total.rounds), link=to_rounds(route, "routes", verdict="done"))
    return Figure(say("Rounds done"), value, notes)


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
            what = spaced(ROUND_WORDS[verdict].lower(), how_often(times) if times else None)
            text = say("{verdict}, for {duration}", verdict=what, duration=_length(length))
            notes.append(Line(text, "alarm" if verdict == "missed" else "plain", _to_lapses(verdict)))
    kept = _hours_out_of(asked - sum(overdue.values()), asked, is_short=bool(notes))
    meaning = spaced(
        say_counted(
            "Hours within the time limit, at {count} place.",
            "Hours within the time limit, at {count} places.",
            len(places),
        ),
        say("Rounds are counted apart.") if report.routes else None,
    )
    return Figure(
        say("Posts and points kept"),
        Line(say("{hours} h", hours=kept), link=Link(section="checkpoints")),
        notes,
        meaning,
    )


def _in_time(report: Report, label: str, section: str, items: list[Figures]) -> Figure:
    """Each lapse counts as one that did not come."""
    lapses = {verdict: _lapses(report, items, verdict) for verdict in _VERDICTS}
    came = sum(each.visits for each in items)
    notes = [note for verdict, count in lapses.items() for note in _note(count, verdict, _to_lapses(verdict))]
    return Figure(
        label, Line(say_out_of(came, came + sum(lapses.values())), link=Link(section=section)), notes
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
        notes.append(Line(say_tally(_length(missed), ROUND_WORDS["missed"]), "alarm", link))
    if unverified:
        notes.append(Line(say_tally(_length(unverified), ROUND_WORDS["unverified"]), "plain", link))
    if (brief := asked - staffed - unverified - missed) >= MINUTE:
        notes.append(Line(say("{duration} in gaps of under 15 min", duration=_length(brief)), "small"))
    return Figure(say("Hours staffed"), Line(_hours_out_of(staffed, asked, is_short=bool(notes))), notes)


def _hours_out_of(part: int, whole: int, is_short: bool) -> str:
    """A shortfall is never rounded away."""
    return say_out_of(_hours(max(min(part, whole - HOUR // 10), 0) if is_short else part), _hours(whole))


def _note(count: int, verdict: Verdict, link: Link) -> list[Line]:
    text = say_tally(count, ROUND_WORDS[verdict])
    return [Line(text, "alarm" if verdict == "missed" else "plain", link)] if count else []


def _hours(duration: int) -> str:
    hours = round(duration / HOUR, 1)
    return say_number(hours, decimals=0 if hours.is_integer() else 1)


def _length(duration: int) -> str:
    return say_duration(duration) if duration < 2 * DAY else say("{hours} h", hours=_hours(duration))
