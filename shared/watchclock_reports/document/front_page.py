"""Page one, which is the whole answer: the figures, a calendar, what went wrong, and incidents."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from watchclock_reports import guard_words, round_words
from watchclock_reports.activity_words import entry_remarks
from watchclock_reports.remarks import NOT_BEGUN, has_begun
from watchclock_reports.words import excerpt, how_often, period, route_names
from watchclock_shared.features.book.messages import INCIDENT, ReleasedEntry
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.sent_reports.messages import Changes
from watchclock_shared.text.labels import CAUSE_WORDS
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, spaced, with_aside, with_stop
from watchclock_shared.text.times import say_duration, say_stamp

from .calendar import Calendar, calendar_of
from .changes import changes_listing
from .exceptions import say_moment, say_span, what_went_wrong
from .figures import Figure, figures_of
from .parts import Link
from .statements import Listing, Statement

_MOST_INCIDENTS = 6
_LONGEST_INCIDENT = 280


@dataclass(frozen=True, kw_only=True)
class FrontPage:
    site: str
    route: str | None  # its name, if the report was narrowed to one
    guard: str | None  # his name, if the report is of what one person did
    period: str
    timezone: str
    as_of: str
    figures: list[Figure]
    remarks: list[str]
    """What a reader must know so as not to misread the figures, such as that Watchclock was off."""
    calendar: Calendar | None
    lists: list[Listing]
    sealed: str
    fingerprint: str | None


def front_page(report: Report, changes: Changes) -> FrontPage:
    guard = guard_words.chosen_guard(report)
    figures = list(figures_of(report)) if has_begun(report) else []
    is_of_the_site = has_begun(report) and not guard
    lists = [_incidents(report), changes_listing(report, changes)] if is_of_the_site else []
    if is_of_the_site and figures:
        lists.insert(0, what_went_wrong(report))
    return FrontPage(
        site=isolated(report.site),
        route=isolated(route_names(report)[report.route]) if report.route else None,
        guard=isolated(guard.name) if guard else None,
        period=period(report),
        timezone=report.timezone,
        as_of=say_stamp(report.as_of, ZoneInfo(report.timezone)),
        figures=figures,
        remarks=list(_remarks(report, bool(figures))),
        calendar=calendar_of(report) if is_of_the_site else None,
        lists=[each for each in lists if each.statements or each.if_empty],
        sealed=_sealed(report),
        fingerprint=report.seal.fingerprint if report.seal else None,
    )


def _remarks(report: Report, has_figures: bool) -> Iterator[str]:
    if not has_begun(report):
        yield say(NOT_BEGUN)
        return
    if report.guard:
        yield from guard_words.how_counted(report)
        return
    if not has_figures:
        yield say("Nothing fell due in this period, so there is nothing to count.")
    if report.began_at:
        yield say("Watchclock began watching this site on {time}.", time=say_moment(report.began_at, report))
    yield from _time_off(report)
    yield from filter(None, (seal.note(ZoneInfo(report.timezone)) for seal in report.restores))
    if report.as_of < report.end:
        still_open = round_words.still_open(report.routes_total) if report.routes_total else []
        yield " ".join([say("The period is not yet over."), *still_open])


def _time_off(report: Report) -> Iterator[str]:
    off = [each for each in report.outages if each.device is None and each.cause != "web_down"]
    if not off:
        return
    longest = max(off, key=lambda each: each.end - each.start)
    span = with_aside(
        say_span(longest.start, longest.end, report),
        None if longest.cause == "off" else CAUSE_WORDS[longest.cause],
    )
    in_all = say_duration(sum(each.end - each.start for each in off))
    if len(off) == 1:
        yield say(
            "Watchclock, which keeps this record, was off for {duration}, from {span}.",
            duration=in_all,
            span=span,
        )
    else:
        yield say(
            "Watchclock, which keeps this record, was off {how_often}, for {duration} in all. "
            "The longest was from {span}.",
            how_often=how_often(len(off)),
            duration=in_all,
            span=span,
        )


def _incidents(report: Report) -> Listing:
    """Released incidents, open ones first. A released correction takes the place of its entry."""
    zone = ZoneInfo(report.timezone)
    incidents = [entry for entry in report.entries if entry.category == INCIDENT and not entry.corrected_by]

    def statement(entry: ReleasedEntry) -> Statement:
        photos = say_counted(
            "The annex has its photograph.", "The annex has its {count} photographs.", entry.photos
        )
        written = with_stop(with_aside(excerpt(entry.text, _LONGEST_INCIDENT), isolated(entry.by)))
        return Statement(
            subject=commas(entry.about and isolated(entry.about), say_moment(entry.happened_at, report)),
            said=spaced(written, *entry_remarks(entry, zone), photos if entry.photos else None),
            link=Link(f"/entries/{entry.number}", "entries", in_period=False),
        )

    return Listing(
        title=say("Incidents"),
        statements=list(
            map(statement, sorted(incidents, key=lambda entry: not entry.open)[:_MOST_INCIDENTS])
        ),
        in_all=Counter({None: len(incidents)}),
        section="entries",
    )


def _sealed(report: Report) -> str:
    """What the fingerprint vouches for."""
    zone = ZoneInfo(report.timezone)
    if report.seal is None:
        return say("Nothing has been sealed yet.")
    said = say("The record is sealed up to {time}.", time=say_stamp(report.seal.end, zone))
    if old := report.sealed_at_upgrade:
        until, sealed_at = say_stamp(old.end, zone), say_stamp(old.sealed_at, zone)
        earlier = say(
            "What came before {time} was sealed only at an upgrade, on {sealed}.",
            time=until,
            sealed=sealed_at,
        )
        said = spaced(said, earlier)
    return spaced(said, say("Keep this fingerprint, which will show if it is altered later:"))
