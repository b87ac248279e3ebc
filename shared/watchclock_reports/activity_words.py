"""Released entries, shifts and the log of a day in words, the same on screen and in the PDF."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from zoneinfo import ZoneInfo

from watchclock_shared.features.book.messages import ReleasedEntry, say_category
from watchclock_shared.features.reports.messages import DailyActivity, LoggedAlert, Report, TimeOnDuty
from watchclock_shared.features.reports.rounds import Grid, GridRound
from watchclock_shared.features.rounds.words import ROUND_WORDS, say_points_visited
from watchclock_shared.text.counts import say_list
from watchclock_shared.text.direction import without_isolates
from watchclock_shared.text.labels import REASON_WORDS
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, headed, spaced, with_aside, with_stop
from watchclock_shared.text.times import say_duration, say_range, say_stamp, say_time
from watchclock_shared.time.durations import MINUTE

from .round_words import grids_left_out, round_notes
from .words import excerpt, reasons

_WRITTEN_LATER = 5 * MINUTE
_LONGEST_EXCERPT = 200


@dataclass(frozen=True, slots=True)
class LogLine:
    at: int
    kind: str
    what: str
    details: list[str]


def entry_title(entry: ReleasedEntry) -> str:
    """An entry's heading, such as `Entry 12, incident: East Gate`."""
    title = commas(say("Entry {number}", number=str(entry.number)), isolated(say_category(entry.category)))
    return headed(title, isolated(entry.about)) if entry.about else title


def entry_byline(entry: ReleasedEntry, zone: tzinfo) -> str:
    said = say("{time} · written by {name}", time=say_stamp(entry.happened_at, zone), name=isolated(entry.by))
    if entry.written_at - entry.happened_at > _WRITTEN_LATER:
        return commas(said, say_time(entry.written_at, zone, entry.happened_at))
    return said


def entry_remarks(entry: ReleasedEntry, zone: tzinfo) -> list[str]:
    sentences = [say("Corrects entry {number}.", number=str(entry.corrects))] if entry.corrects else []
    sentences += [say("Corrected by entry {number}.", number=str(number)) for number in entry.corrected_by]
    if entry.is_corrected and not entry.corrected_by:
        sentences.append(say("This entry has since been corrected."))
    if entry.open:
        sentences.append(say("The case is still open."))
    elif entry.closed_at:
        sentences.append(say("Closed on {time}.", time=say_stamp(entry.closed_at, zone)))
    return sentences


def shift_end(shift: TimeOnDuty, zone: tzinfo) -> str:
    if shift.end is None:
        return say("Still signed on")
    # Such a shift ends when someone or something else ended it, so its length would mislead.
    remark = say_duration(shift.end - shift.start) if shift.signed_off else say("did not sign off")
    return with_aside(say_stamp(shift.end, zone), remark)


def log(report: Report) -> list[LogLine]:
    """The lines of a shift's or a day's log, oldest first."""
    if report.daily is None:
        return []
    zone = ZoneInfo(report.timezone)
    lines = [
        *_signing(report, report.daily),
        *(_round(grid, round, zone) for grid in report.grids for round in grid.rounds),
        *(_alert(alert, zone) for alert in report.daily.alerts),
        *(_entry(entry, zone) for entry in report.entries),
    ]
    return sorted(lines, key=lambda line: line.at)


def log_left_out(report: Report) -> str | None:
    sentences = []
    if report.daily and report.daily.has_more_alerts:
        sentences.append(
            say_counted(
                "The log has only the latest {count} alert.",
                "The log has only the latest {count} alerts.",
                len(report.daily.alerts),
            )
        )
    if grids_left_out(report):
        sentences.append(say("It has the rounds of only those routes that have a grid in this report."))
    return " ".join(sentences) or None


def _signing(report: Report, daily: DailyActivity) -> Iterator[LogLine]:
    for shift in daily.shifts:
        name = isolated(shift.by)
        if shift.start >= report.start:
            yield LogLine(shift.start, say("Sign-on"), say("{name} signed on", name=name), [])
        if shift.end is not None and shift.end <= report.end:
            what = say("{name} signed off", name=name)
            if not shift.signed_off:
                what = say("{name} was taken off duty, not having signed off", name=name)
            yield LogLine(shift.end, say("Sign-off"), what, [])


def _round(grid: Grid, round: GridRound, zone: tzinfo) -> LogLine:
    verdict = commas(ROUND_WORDS[round.verdict].lower(), round_notes(round))
    points = sum(cell != "absent" for cell in round.cells)
    visits = [at for at in round.visited_at if at is not None]
    walked = None
    if visits:
        first, last = (say_time(at, zone, round.opens_at) for at in (min(visits), max(visits)))
        walked = first if first == last else say_range(first, last)
    walkers = say("by {name}", name=say_list(map(isolated, round.walkers))) if round.walkers else None
    said = spaced(
        with_stop(say("Due {time}", time=say_time(round.due_at, zone, round.opens_at))),
        with_stop(commas(say_points_visited(len(visits), points), walked, walkers)),
    )
    return LogLine(
        round.opens_at, say("Round"), headed(isolated(grid.name), verdict), [said, *reasons(round, zone)]
    )


def _alert(alert: LoggedAlert, zone: tzinfo) -> LogLine:
    sentences = []
    if alert.acked_at and alert.acked_by:
        when = say_time(alert.acked_at, zone, alert.opened_at)
        if alert.seen_at_handover:
            sentences.append(
                say(
                    "Nobody answered it. {name} read of it on signing on, {time}.",
                    name=isolated(alert.acked_by),
                    time=when,
                )
            )
        else:
            sentences.append(
                with_stop(commas(say("Acknowledged by {name}", name=isolated(alert.acked_by)), when))
            )
    if alert.reason == "withdrawn":
        sentences.append(say("Withdrawn, since later evidence showed that it was wrong."))
    elif alert.reason and alert.resolved_at:
        when = say_time(alert.resolved_at, zone, alert.opened_at)
        sentences.append(say("Ended {time}: {ending}.", time=when, ending=REASON_WORDS[alert.reason]))
    else:
        sentences.append(with_stop(say("Still going on")))
    # One that was stored by 0.2.0 has no fence around its name.
    title = isolated(alert.title) if without_isolates(alert.title) == alert.title else alert.title
    return LogLine(alert.opened_at, say("Alert"), title, [" ".join(sentences)])


def _entry(entry: ReleasedEntry, zone: tzinfo) -> LogLine:
    """An entry's line in the log. The whole of it is under "Occurrence book"."""
    said = " ".join(
        [headed(isolated(entry.by), excerpt(entry.text, _LONGEST_EXCERPT)), *entry_remarks(entry, zone)]
    )
    return LogLine(entry.happened_at, say("Entry"), entry_title(entry), [said])
