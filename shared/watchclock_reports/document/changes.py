"""What a mailed report says has changed in the periods before it."""

from collections import Counter
from collections.abc import Iterator
from zoneinfo import ZoneInfo

from watchclock_reports.activity_words import entry_remarks, entry_title
from watchclock_reports.words import excerpt
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.messages import RoundVerdict
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.features.seals.messages import AmendmentCause
from watchclock_shared.features.sent_reports.messages import Amended, AmendedEntry, AmendedVerdict, Changes
from watchclock_shared.text.counts import counted
from watchclock_shared.text.names import isolated

from .exceptions import say_moment
from .parts import Column, Line, Row, Section
from .statements import LONGEST_QUOTE, Listing, Statement

HEADING = "Changed since it was reported"
_MOST_LISTED = 8
_WHOLE = 1000
_CAUSES: dict[AmendmentCause, str] = {
    "late_visit": "A visit{by} arrived late",
    "device_clock": "A device's clock turned out to have been wrong",
    "excused": "Excused{by}",
    "excuse_taken_back": "Its excuse was taken back{by}",
    "written": "Written{by}",
    "released": "Released{by}",
    "withheld": "Taken back{by}",
    "closed": "Closed{by}",
    "redated": "The computer's clock was put right{by}",
    "ended": "It was still going on then",
    "evidence": "Watchclock has since learnt more of what it could see",
}


def changes_listing(report: Report, changes: Changes) -> Listing:
    statements = list(_statements(report, changes, LONGEST_QUOTE))
    return Listing(
        title=HEADING,
        statements=statements[:_MOST_LISTED],
        in_all=Counter({None: len(statements)}),
        section="changes",
    )


def changes_section(report: Report, changes: Changes) -> Section[Statement]:
    """All of them in full, since page one may lack the room."""
    return Section(
        name="changes",
        title=HEADING,
        columns=[Column("What", 62), Column("How it has changed, and why")],
        items=list(_statements(report, changes, _WHOLE)),
        row=lambda each: Row([[Line(each.subject)], [Line(each.said)]]),
        is_a_log=False,
    )


def _statements(report: Report, changes: Changes, longest: int) -> Iterator[Statement]:
    zone = ZoneInfo(report.timezone)
    for seal in changes.restores:
        yield Statement(subject="A break in the record", said=seal.note(zone) or "")
    for verdict in changes.verdicts:
        yield Statement(
            subject=f"{isolated(verdict.name)}, {say_moment(verdict.at, report)}",
            said=_verdict(verdict, longest),
        )
    for entry in changes.entries:
        yield _entry(report, entry)
    for each in changes.reasons:
        said = f"a reason no longer stands. {_cause(each)}."
        if given := each.reason:
            said = f"reason from {isolated(given.author)}: {excerpt(given.reason, longest)}. {_cause(each)}."
        yield Statement(subject=f"{isolated(each.name)}, {say_moment(each.at, report)}", said=said)
    counts = {"arrived late": changes.late_visits, "had been dated by a wrong clock": changes.moved_visits}
    for what, count in counts.items():
        if count:
            yield Statement(subject="Earlier periods", said=f"{counted(count, 'visit')} {what}.")


def _verdict(amended: AmendedVerdict, longest: int) -> str:
    def words(verdict: RoundVerdict | None) -> str:
        if verdict:
            return f"“{ROUND_WORDS[verdict].lower()}”"
        return "not on record" if amended.is_a_round else "on time"

    cause = _cause(amended)
    if amended.cause == "excused" and amended.excuse:
        cause += f": {excerpt(amended.excuse, longest)}"
    if amended.was == amended.verdict:
        return f"has another excuse. {cause}."
    return f"was {words(amended.was)}, and is now {words(amended.verdict)}. {cause}."


def _entry(report: Report, amended: AmendedEntry) -> Statement:
    entry = amended.entry
    if entry is None:
        return Statement(
            subject=f"Entry {amended.number}", said=f"no longer part of the report. {_cause(amended)}."
        )
    sentences = [
        f"{excerpt(entry.text, LONGEST_QUOTE)}.",
        f"{_cause(amended)}.",
        *entry_remarks(entry, ZoneInfo(report.timezone)),
    ]
    return Statement(
        subject=f"{entry_title(entry)}, {say_moment(entry.happened_at, report)}",
        said=" ".join(sentences),
    )


def _cause(amended: Amended) -> str:
    return _CAUSES[amended.cause].format(by=f" by {isolated(amended.author)}" if amended.author else "")
