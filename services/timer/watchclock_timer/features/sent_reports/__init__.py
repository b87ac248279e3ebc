"""Which period each `[[report]]` sends next, and what it has sent. The notifier does the sending."""

from watchclock_shared.features.sent_reports.messages import (
    AskNextReports,
    AskReportDraft,
    AskReportToSend,
    AskSentPdf,
    AskSentReports,
    KeepReportDraft,
    RecordSentReports,
)
from watchclock_timer.commands.sent_reports import keep_draft, record_sent
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query
from watchclock_timer.monitors.sent_reports import ReportsListed
from watchclock_timer.queries.report_to_send import report_to_send
from watchclock_timer.queries.sent_reports import draft_to_send, next_reports, page_of_sent, sent_pdf
from watchclock_timer.store.sent_reports import ReportStates, SentReportStore

FEATURE = Feature(
    stores=[ReportStates, SentReportStore],
    monitors=[ReportsListed],
    commands={KeepReportDraft: keep_draft, RecordSentReports: record_sent},
    queries=[
        Query("history", AskNextReports, next_reports),
        Query("report", AskReportToSend, report_to_send),
        Query("history", AskReportDraft, draft_to_send),
        Query("history", AskSentReports, page_of_sent),
        Query("history", AskSentPdf, sent_pdf),
    ],
)
