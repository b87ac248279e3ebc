"""The notifier's word on reports that send themselves."""

from dataclasses import replace

from watchclock_shared.features.sent_reports.messages import KeepReportDraft, RecordSentReports
from watchclock_timer.context import Context
from watchclock_timer.rules.sent_reports import ReportState

from .base import Handlers


def keep_draft(context: Context, command: KeepReportDraft, now: int) -> None:
    context.ledger.sent_reports.put_draft(command.draft, now)


def record_sent(context: Context, command: RecordSentReports, now: int) -> None:
    ledger = context.ledger
    for receipt in command.receipts:
        if receipt.sent_at < ledger.head.kept_since or ledger.sent_reports.was_sent(receipt.id):
            continue
        # The clock may have been corrected between the sending and this word of it.
        misdated = receipt.end > now
        ledger.sent_reports.mark_sent(replace(receipt, sent_at=min(receipt.sent_at, now)), misdated)
        if not misdated:
            # A ledger from a backup may be older than the `[[report]]` itself.
            state = ledger.report_states.get(receipt.report) or ReportState(added_at=now, removed_at=now)
            if receipt.end > state.sent_to:
                state = replace(state, added_at=min(state.added_at, receipt.end), sent_to=receipt.end)
            ledger.report_states.put(receipt.report, state)


HANDLERS: Handlers = {KeepReportDraft: keep_draft, RecordSentReports: record_sent}
