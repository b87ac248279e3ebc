"""The client's PDF of a period, with its file's name and a few lines for a covering message."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import AskReport, Report
from watchclock_shared.features.sent_reports.messages import Latecomers

from .asking import Ask
from .covering_note import covering_note
from .file_names import file_stem
from .pdf.render import render_pdf
from .words import period


@dataclass(frozen=True, slots=True)
class ClientPdf:
    content: bytes
    file_name: str
    title: str
    summary: str
    """Plain text, on a few lines."""


def client_pdf(ask: Ask, site_id: str, start: int, end: int) -> ClientPdf:
    """The PDF that the report page gives for the whole site.

    It blocks for seconds, so call it on a worker thread, where it also calls `ask`. A `Refusal` says why
    there is no PDF.
    """
    return pdf_of_report(ask, site_id, ask(AskReport(start, end)), Latecomers())


def pdf_of_report(ask: Ask, site_id: str, report: Report, late: Latecomers) -> ClientPdf:
    """As `client_pdf`, with a section for what came too late for earlier reports."""
    return ClientPdf(
        content=render_pdf(report, ask, late),
        file_name=file_stem(site_id, (report.start, report.end), ZoneInfo(report.timezone)) + ".pdf",
        title=f"Patrol report: {report.site}, {period(report)}",
        summary=covering_note(report, late),
    )
