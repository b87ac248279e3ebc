"""Released entries, shifts and the log of a day in words, the same on screen and in the PDF."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from zoneinfo import ZoneInfo

from watchclock_shared.features.book.messages import ReleasedEntry
from watchclock_shared.features.reports.messages import DailyActivity, LoggedAlert, Report, TimeOnDuty
from watchclock_shared.features.reports.rounds import Grid, GridRound
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.text.labels import REASON_WORDS
from watchclock_shared.text.names import isolated, without_isolates
from watchclock_shared.text.times import say_duration, say_stamp, say_time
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
    title = f"Entry {entry.number}, {isolated(entry.category)}"
    return f"{title}: {isolated(entry.about)}" if entry.about else title


def entry_byline(entry: ReleasedEntry, zone: tzinfo) -> str:
    said = f"{say_stamp(entry.happened_at, zone)} · written by {isolated(entry.by)}"
    if entry.written_at - entry.happened_at > _WRITTEN_LATER:
        said += f", {say_time(entry.written_at, zone, entry.happened_at)}"
    return said


def entry_remarks(entry: ReleasedEntry, zone: tzinfo) -> list[str]:
    sentences = [f"Corrects entry {entry.corrects}."] if entry.corrects else []
    sentences += [f"Corrected by entry {number}." for number in entry.corrected_by]
    if entry.is_corrected and not entry.corrected_by:
        sentences.append("This entry has since been corrected.")
    if entry.open:
        sentences.append("The case is still open.")
    elif entry.closed_at:
        sentences.append(f"Closed on {say_stamp(entry.closed_at, zone)}.")
    return sentences


def shift_end(shift: TimeOnDuty, zone: tzinfo) -> str:
    if shift.end is None:
        return "Still signed on"
    # Such a shift ends when someone or something else ended it, so its length would mislead.
    remark = say_duration(shift.end - shift.start) if shift.signed_off else "did not sign off"
    return f"{say_stamp(shift.end, zone)} ({remark})"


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
        sentences.append(f"The log has only the latest {len(report.daily.alerts):,} alerts.")
    if grids_left_out(report):
        sentences.append("It has the rounds of only those routes that have a grid in this report.")
    return " ".join(sentences) or None


def _signing(report: Report, daily: DailyActivity) -> Iterator[LogLine]:
    for shift in daily.shifts:
        name = isolated(shift.by)
        if shift.start >= report.start:
            yield LogLine(shift.start, "Sign-on", f"{name} signed on", [])
        if shift.end is not None and shift.end <= report.end:
            what = "signed off" if shift.signed_off else "was taken off duty, not having signed off"
            yield LogLine(shift.end, "Sign-off", f"{name} {what}", [])


def _round(grid: Grid, round: GridRound, zone: tzinfo) -> LogLine:
    verdict = ", ".join(filter(None, [ROUND_WORDS[round.verdict].lower(), round_notes(round)]))
    points = sum(cell != "absent" for cell in round.cells)
    visits = [at for at in round.visited_at if at is not None]
    said = f"Due {say_time(round.due_at, zone, round.opens_at)}. {len(visits):,} of {points:,} points visited"
    if visits:
        times = dict.fromkeys(say_time(at, zone, round.opens_at) for at in (min(visits), max(visits)))
        said += f", {' to '.join(times)}"
    if round.walkers:
        said += f", by {', '.join(map(isolated, round.walkers))}"
    details = [f"{said}.", *reasons(round, zone)]
    return LogLine(round.opens_at, "Round", f"{isolated(grid.name)}: {verdict}", details)


def _alert(alert: LoggedAlert, zone: tzinfo) -> LogLine:
    sentences = []
    if alert.acked_at and alert.acked_by:
        when = say_time(alert.acked_at, zone, alert.opened_at)
        if alert.seen_at_handover:
            sentences.append(
                f"Nobody answered it. {isolated(alert.acked_by)} read of it on signing on, {when}."
            )
        else:
            sentences.append(f"Acknowledged by {isolated(alert.acked_by)}, {when}.")
    if alert.reason == "withdrawn":
        sentences.append("Withdrawn, since later evidence showed that it was wrong.")
    elif alert.reason and alert.resolved_at:
        when = say_time(alert.resolved_at, zone, alert.opened_at)
        sentences.append(f"Ended {when}: {REASON_WORDS[alert.reason]}.")
    else:
        sentences.append("Still going on.")
    # One that was stored by 0.2.0 has no fence around its name.
    title = isolated(alert.title) if without_isolates(alert.title) == alert.title else alert.title
    return LogLine(alert.opened_at, "Alert", title, [" ".join(sentences)])


def _entry(entry: ReleasedEntry, zone: tzinfo) -> LogLine:
    """An entry's line in the log. The whole of it is under "Occurrence book"."""
    said = " ".join(
        [f"{isolated(entry.by)}: {excerpt(entry.text, _LONGEST_EXCERPT)}", *entry_remarks(entry, zone)]
    )
    return LogLine(entry.happened_at, "Entry", entry_title(entry), [said])
