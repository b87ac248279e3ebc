"""Questions about reports that send themselves."""

from dataclasses import replace
from functools import cache, partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.rounds.messages import route_of
from watchclock_shared.features.sent_reports import messages
from watchclock_shared.features.sent_reports.messages import (
    AskReportToSend,
    Carried,
    Latecomers,
    LateReason,
    NextReport,
    ReportDraft,
    ReportToSend,
    SentPdf,
    SentReport,
)
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.messages.question import Page
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.book.rules import Readable
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.reasons.rules import StoredReason
from watchclock_timer.features.reasons.store import ReasonStore
from watchclock_timer.features.reports.queries.report import report
from watchclock_timer.features.reports.rules.for_the_client import released_entry
from watchclock_timer.features.rounds.queries import judged_round, reader_of
from watchclock_timer.features.rounds.store import Plans

from . import rules
from .rules import never_mailed, reported_so_far, when_in_site_file
from .store import ReportStates, SentReportStore


def next_reports(snapshot: Snapshot, _: messages.AskNextReports) -> list[NextReport]:
    return [_next(snapshot, report) for report in snapshot.site.reports]


def _next(snapshot: Snapshot, report: ScheduledReport) -> NextReport:
    ledger = snapshot.ledger
    now = snapshot.now
    period_of = partial(rules.period_holding, snapshot.site, report)
    due_at = cache(partial(rules.due_at, plans=ledger[Plans].all.items()))
    outages = ledger.stretches.outages_latest_first()
    state = rules.when_in_site_file(ledger[ReportStates].get(report.id), now)
    start = rules.unsent_from(state, period_of, ledger.head.kept_since)
    periods = rules.sent_together(rules.periods_due(start, period_of, due_at, now), outages)
    _, end = periods[-1] if periods else period_of(start)
    draft_id = None
    if draft := ledger[SentReportStore].usable_draft(report.id, start):
        draft_id, end = draft
    period = (start, end)
    upcoming = NextReport(
        report=report.id,
        start=start,
        end=end,
        due_at=due_at(period),
        hold=rules.hold(ledger.head.clock, outages, due_at(period), now),
    )
    if upcoming.hold or upcoming.due_at > now:
        return upcoming
    return replace(
        upcoming,
        is_due=True,
        periods=len(periods),
        was_off=rules.was_off(period, outages),
        corrects_clock=ledger[SentReportStore].has_misdated(report.id, period),
        follows_refusal=ledger[SentReportStore].was_refused(report.id, ending_at=start),
        draft=draft_id,
        last_withholding=ledger[SentReportStore].last_withholding(),
    )


def draft_to_send(snapshot: Snapshot, ask: messages.AskReportDraft) -> ReportDraft:
    """A draft, after a last look at the clock and at what was withheld. It is asked just before each try."""
    found = snapshot.ledger[SentReportStore].draft(ask.id)
    report = snapshot.site.report.get(found.report) if found else None
    if found is None or report is None or _next(snapshot, report).draft != ask.id:
        raise Refusal("That draft is no longer to be sent", 409)
    return found


def page_of_sent(snapshot: Snapshot, ask: messages.AskSentReports) -> Page[SentReport]:
    found = snapshot.ledger[SentReportStore].newest_first(ask.limit + 1, ask.cursor)
    items = found[: ask.limit]
    return Page(items, next=items[-1].id if len(found) > ask.limit else None)


def sent_pdf(snapshot: Snapshot, ask: messages.AskSentPdf) -> SentPdf:
    found = snapshot.ledger[SentReportStore].pdf(ask.id)
    if found is None:
        raise Refusal("There is no PDF of a sent report with that id", 404)
    return found


def report_to_send(snapshot: Snapshot, ask: AskReportToSend) -> ReportToSend:
    ledger = snapshot.ledger
    book = ledger[EntryStore]
    made = report(snapshot, AskReport(ask.start, ask.end))
    mailed = ledger[SentReportStore].mailed(ask.report)
    state = when_in_site_file(ledger[ReportStates].get(ask.report), snapshot.now)
    earlier = reported_so_far(mailed, state.added_at, ledger.head.kept_since, ask.start)

    late_entries = never_mailed(book.releases(earlier), mailed, lambda carried: carried.entries)

    reasons = _readable_reasons(snapshot, earlier)
    items = [Readable(number, each.subject.span[0], each.reason.at) for number, each in reasons.items()]
    late_reasons = never_mailed(items, mailed, lambda carried: carried.reasons)
    # A lapse that ran on into this period is in the report itself, with its reasons.
    shown = {reason.number for lapse in (*made.carried_over, *made.lapses) for reason in lapse.reasons}
    explained = [_with_subject(snapshot, reasons[number]) for number in late_reasons if number not in shown]

    return ReportToSend(
        report=made,
        latecomers=Latecomers(
            entries=[
                released_entry(book.get(number), is_released=lambda other: book.get(other).released)
                for number in late_entries
            ],
            reasons=list(filter(None, explained)),
        ),
        carried=Carried(
            entries=[*late_entries, *(entry.number for entry in made.entries)],
            reasons=[*late_reasons, *_readable_reasons(snapshot, (ask.start, ask.end))],
        ),
    )


def _readable_reasons(snapshot: Snapshot, period: Span) -> dict[int, StoredReason]:
    """The reasons not withheld, by number, of rounds that opened or lapses that fell due in the period."""
    start, end = period
    return {
        each.reason.number: each
        for each in snapshot.ledger[ReasonStore].during(period)
        if start <= each.subject.span[0] < end and each.reason.withheld_at is None
    }


def _with_subject(snapshot: Snapshot, stored: StoredReason) -> LateReason | None:
    """A reason with what it explains, or None if late evidence has left nothing for it to explain."""
    about = stored.subject.about
    if about in snapshot.ledger[Schedules].all:
        lapses = snapshot.ledger[LapseStore].overlapping_at([about], stored.subject.span)
        if not lapses:
            return None
        name = snapshot.ledger[Schedules][about].latest.name
        return LateReason(name=name, is_for_round=False, due_at=lapses[0].lapse.due_at, reason=stored.reason)
    route = route_of(about)
    counted = reader_of(snapshot, route).find(about) if route in snapshot.ledger[Plans].all else None
    if counted is None:
        return None
    round = judged_round(snapshot, counted)
    return LateReason(name=round.name, is_for_round=True, due_at=round.due_at, reason=stored.reason)
