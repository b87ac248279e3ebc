"""The report for a `[[report]]` to send, with what came too late for those that it sent before."""

from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.rounds.messages import route_of
from watchclock_shared.features.sent_reports.messages import (
    AskReportToSend,
    Carried,
    Latecomers,
    LateReason,
    ReportToSend,
)
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.book.rules import Readable
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.rules.for_the_client import released_entry
from watchclock_timer.rules.latecomers import never_mailed, reported_so_far
from watchclock_timer.rules.reasons import StoredReason
from watchclock_timer.rules.sent_reports import when_in_site_file
from watchclock_timer.store.checkpoints import Schedules
from watchclock_timer.store.lapses import LapseStore
from watchclock_timer.store.reasons import ReasonStore
from watchclock_timer.store.rounds import Plans
from watchclock_timer.store.sent_reports import ReportStates, SentReportStore

from .report import report
from .routes import judged_round, reader_of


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
    """By number. A reason belongs to the period in which its round opened, or its lapse fell due."""
    start, end = period
    return {
        each.reason.number: each
        for each in snapshot.ledger[ReasonStore].during(period)
        if start <= each.subject.span[0] < end and each.reason.withheld_at is None
    }


def _with_subject(snapshot: Snapshot, stored: StoredReason) -> LateReason | None:
    """None if late evidence has left nothing for it to explain."""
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
