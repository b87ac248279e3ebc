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
from watchclock_shared.text.language import later, say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, headed, quoted, spaced, with_stop

from .exceptions import say_moment
from .parts import Column, Line, Row, Section
from .statements import LONGEST_QUOTE, Listing, Statement

HEADING = later("Changed since it was reported")
_MOST_LISTED = 8
_WHOLE = 1000
# Each as it is said with no name, and with one if it can have one.
_CAUSES: dict[AmendmentCause, tuple[str, ...]] = {
    "late_visit": (later("A visit arrived late"), later("A visit by {name} arrived late")),
    "device_clock": (later("A device's clock turned out to have been wrong"),),
    "excused": (later("Excused"), later("Excused by {name}")),
    "excuse_taken_back": (later("Its excuse was taken back"), later("Its excuse was taken back by {name}")),
    "written": (later("Written"), later("Written by {name}")),
    "released": (later("Released"), later("Released by {name}")),
    "withheld": (later("Taken back"), later("Taken back by {name}")),
    "closed": (later("Closed"), later("Closed by {name}")),
    "redated": (
        later("The computer's clock was put right"),
        later("The computer's clock was put right by {name}"),
    ),
    "ended": (later("It was still going on then"),),
    "evidence": (later("Watchclock has since learnt more of what it could see"),),
}


def changes_listing(report: Report, changes: Changes) -> Listing:
    statements = list(_statements(report, changes, LONGEST_QUOTE))
    return Listing(
        title=say(HEADING),
        statements=statements[:_MOST_LISTED],
        in_all=Counter({None: len(statements)}),
        section="changes",
    )


def changes_section(report: Report, changes: Changes) -> Section[Statement]:
    """All of them in full, since page one may lack the room."""
    return Section(
        name="changes",
        title=say(HEADING),
        columns=[Column(say("What"), 62), Column(say("How it has changed, and why"))],
        items=list(_statements(report, changes, _WHOLE)),
        row=lambda each: Row([[Line(each.subject)], [Line(each.said)]]),
        is_a_log=False,
    )


def _statements(report: Report, changes: Changes, longest: int) -> Iterator[Statement]:
    zone = ZoneInfo(report.timezone)
    for seal in changes.restores:
        yield Statement(subject=say("A break in the record"), said=seal.note(zone) or "")
    for verdict in changes.verdicts:
        subject = commas(isolated(verdict.name), say_moment(verdict.at, report))
        yield Statement(subject=subject, said=_verdict(verdict, longest))
    for entry in changes.entries:
        yield _entry(report, entry)
    for each in changes.reasons:
        said = say("a reason no longer stands.")
        if given := each.reason:
            said = say(
                "reason from {name}: {reason}.",
                name=isolated(given.author),
                reason=excerpt(given.reason, longest),
            )
        subject = commas(isolated(each.name), say_moment(each.at, report))
        yield Statement(subject=subject, said=spaced(said, with_stop(_cause(each))))
    if count := changes.late_visits:
        said = say_counted("{count} visit arrived late.", "{count} visits arrived late.", count)
        yield Statement(subject=say("Earlier periods"), said=said)
    if count := changes.moved_visits:
        said = say_counted(
            "{count} visit had been dated by a wrong clock.",
            "{count} visits had been dated by a wrong clock.",
            count,
        )
        yield Statement(subject=say("Earlier periods"), said=said)


def _verdict(amended: AmendedVerdict, longest: int) -> str:
    def words(verdict: RoundVerdict | None) -> str:
        if verdict:
            return quoted(ROUND_WORDS[verdict].lower())
        return say("not on record") if amended.is_a_round else say("on time")

    cause = _cause(amended)
    if amended.cause == "excused" and amended.excuse:
        cause = headed(cause, excerpt(amended.excuse, longest))
    change = say("was {before}, and is now {after}.", before=words(amended.was), after=words(amended.verdict))
    return spaced(say("has another excuse.") if amended.was == amended.verdict else change, with_stop(cause))


def _entry(report: Report, amended: AmendedEntry) -> Statement:
    entry = amended.entry
    cause = with_stop(_cause(amended))
    if entry is None:
        subject = say("Entry {number}", number=str(amended.number))
        return Statement(subject=subject, said=spaced(say("no longer part of the report."), cause))
    return Statement(
        subject=commas(entry_title(entry), say_moment(entry.happened_at, report)),
        said=spaced(
            with_stop(excerpt(entry.text, LONGEST_QUOTE)),
            cause,
            *entry_remarks(entry, ZoneInfo(report.timezone)),
        ),
    )


def _cause(amended: Amended) -> str:
    ways = _CAUSES[amended.cause]
    return say(ways[-1], name=isolated(amended.author)) if amended.author else say(ways[0])
