"""Questions about reports that send themselves."""

from dataclasses import replace
from functools import cache, partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.sent_reports import messages
from watchclock_shared.features.sent_reports.messages import (
    AskReportToSend,
    NextReport,
    ReportDraft,
    ReportToSend,
    SentPdf,
    SentReport,
)
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.messages.question import Page
from watchclock_shared.time.durations import HOUR
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.reports.queries.report import report
from watchclock_timer.features.rounds.store import Plans
from watchclock_timer.features.seals.journal import Journal
from watchclock_timer.features.seals.rules import timing
from watchclock_timer.features.seals.store import AmendmentStore, Chains

from . import rules
from .changes import changes_since
from .store import ReportStates, SentReportStore


def next_reports(snapshot: Snapshot, _: messages.AskNextReports) -> list[NextReport]:
    return [_next(snapshot, report) for report in snapshot.site.reports]


def _next(snapshot: Snapshot, report: ScheduledReport) -> NextReport:
    ledger = snapshot.ledger
    now = snapshot.now
    period_of = partial(rules.period_holding, snapshot.site, report)
    due_at = cache(partial(timing.due_at, plans=ledger[Plans].all.items()))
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
    if upcoming.hold or upcoming.due_at > now or (not draft_id and _awaits_its_seal(snapshot, upcoming)):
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
    mailed = ledger[SentReportStore].mailed(ask.report)
    state = rules.when_in_site_file(ledger[ReportStates].get(ask.report), snapshot.now)
    reported = rules.reported_so_far(mailed, state.added_at, ledger.head.kept_since, ask.start)
    return ReportToSend(
        report=report(snapshot, AskReport(ask.start, ask.end, is_clients_copy=True)),
        changes=changes_since(snapshot, mailed, reported),
        last_amendment=ledger[AmendmentStore].last_number(),
    )


def _awaits_its_seal(snapshot: Snapshot, upcoming: NextReport) -> bool:
    """Whether its period, or a change to an earlier one, is about to be sealed. It waits an hour at most."""
    ledger = snapshot.ledger
    is_sealed = ledger[Chains].latest.sealed_until >= upcoming.end and ledger[Journal].is_empty()
    sealed_by = timing.after_a_start(upcoming.due_at, ledger.stretches.outages_latest_first()) + HOUR
    return not is_sealed and snapshot.now < sealed_by
