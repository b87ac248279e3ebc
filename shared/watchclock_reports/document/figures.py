"""Page one's figures. Each is so many out of so many, and the counts under it make up the difference."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from watchclock_reports import guard_words
from watchclock_shared.features.drills.alerts import DrillTally
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.reports.rounds import RouteFigures
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.features.shifts.messages import HoursStaffed
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.vocabulary import Verdict

from .exceptions import listed_lapses
from .parts import Line, Link
from .rounds import flag_lines, to_rounds

_MOST_NAMED = 3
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
        meaning = "Of the places with a time limit, those never left for longer."
        meaning += " Rounds are counted apart." if report.routes else ""
        yield replace(_kept(report, "Posts and points kept", "checkpoints", places), meaning=meaning)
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
        yield _kept(report, "Welfare checks kept", "welfare", checks)
    if jobs := [item for item in on_duty if item.kind.is_pinged]:
        yield _kept(report, "Jobs always on time", "jobs", jobs)


def _rounds(total: RouteFigures, route: str | None) -> Figure:
    notes = [
        note
        for verdict in _VERDICTS
        for note in _note(getattr(total, verdict), verdict, to_rounds(route, "not-done", verdict=verdict))
    ]
    notes += flag_lines(total, route)
    value = Line(f"{total.done:,} of {total.rounds:,}", link=to_rounds(route, "routes", verdict="done"))
    return Figure("Rounds done", value, notes)


def _kept(report: Report, label: str, section: str, items: list[Figures]) -> Figure:
    """How many were never overdue without an excuse. A percentage would read as if it were of rounds too."""
    lapses = Counter((lapse.checkpoint, lapse.verdict) for lapse in listed_lapses(report))

    def note(who: str, these: list[Figures]) -> Line:
        counts = {
            verdict: sum(lapses[each.checkpoint, verdict] for each in these) for verdict in _VERDICTS[:2]
        }
        said = [f"{count:,} {ROUND_WORDS[verdict].lower()}" for verdict, count in counts.items() if count]
        link = Link(section="lapses", query={"checkpoint": these[0].checkpoint} if len(these) == 1 else {})
        # The nights inside a long outage have no lapses, and still cannot be told.
        return Line(
            f"{who}: {', '.join(said) or 'cannot tell'}", "alarm" if counts["missed"] else "plain", link
        )

    not_kept = [
        item
        for item in items
        if lapses[item.checkpoint, "missed"]
        or lapses[item.checkpoint, "unverified"]
        or item.unverified_overdue_seconds
    ]
    not_kept.sort(key=lambda item: -lapses[item.checkpoint, "missed"])
    named = not_kept if len(not_kept) <= _MOST_NAMED else not_kept[: _MOST_NAMED - 1]
    notes = [note(isolated(item.name), [item]) for item in named]
    if others := not_kept[len(named) :]:
        notes.append(note(f"{len(others):,} others", others))
    kept = len(items) - len(not_kept)
    return Figure(label, Line(f"{kept:,} of {len(items):,}", link=Link(section=section)), notes)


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
    if notes:
        staffed = max(min(staffed, asked - HOUR // 10), 0)  # a shortfall must not be rounded away
    return Figure("Hours staffed", Line(f"{_hours(staffed)} of {_hours(asked)}"), notes)


def _note(count: int, verdict: Verdict, link: Link) -> list[Line]:
    text = f"{count:,} {ROUND_WORDS[verdict].lower()}"
    return [Line(text, "alarm" if verdict == "missed" else "plain", link)] if count else []


def _hours(duration: int) -> str:
    return f"{duration / HOUR:,.1f}".removesuffix(".0")


def _length(duration: int) -> str:
    return say_duration(duration) if duration < 2 * DAY else f"{_hours(duration)} h"
