"""The notifier's word on reports that send themselves."""

from dataclasses import replace

from watchclock_shared.features.sent_reports.messages import KeepReportDraft, RecordSentReports
from watchclock_timer.engine.context import Context

from .rules import ReportState
from .store import ReportStates, SentReportStore


def keep_draft(context: Context, command: KeepReportDraft, now: int) -> None:
    context.ledger[SentReportStore].put_draft(command.draft, now)


def record_sent(context: Context, command: RecordSentReports, now: int) -> None:
    ledger = context.ledger
    for receipt in command.receipts:
        if receipt.sent_at < ledger.head.kept_since or ledger[SentReportStore].was_sent(receipt.id):
            continue
        # The clock may have been corrected between the sending and this word of it.
        in_turn = receipt.asked_by is None
        misdated = in_turn and receipt.end > now
        ledger[SentReportStore].mark_sent(replace(receipt, sent_at=min(receipt.sent_at, now)), misdated)
        if in_turn and not misdated:
            # A ledger from a backup may be older than the `[[report]]` itself.
            state = ledger[ReportStates].get(receipt.report) or ReportState(added_at=now, removed_at=now)
            if receipt.end > state.sent_to:
                state = replace(state, added_at=min(state.added_at, receipt.end), sent_to=receipt.end)
            ledger[ReportStates].put(receipt.report, state)
