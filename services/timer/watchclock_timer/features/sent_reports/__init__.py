"""Which period each `[[report]]` sends next, and what it has sent. The notifier does the sending."""

from watchclock_timer.engine.feature import Feature

from . import commands, queries
from .monitor import ReportsListed
from .store import ReportStates, SentReportStore

FEATURE = Feature(
    stores=[ReportStates, SentReportStore],
    monitors=[ReportsListed],
    commands=[commands.keep_draft, commands.record_sent],
    queries={
        "history": [queries.next_reports, queries.draft_to_send, queries.page_of_sent, queries.sent_pdf],
        "report": [queries.report_to_send],
    },
)
