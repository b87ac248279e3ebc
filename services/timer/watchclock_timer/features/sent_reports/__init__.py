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
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .commands import keep_draft, record_sent
from .monitor import ReportsListed
from .queries import draft_to_send, next_reports, page_of_sent, report_to_send, sent_pdf
from .store import ReportStates, SentReportStore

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
