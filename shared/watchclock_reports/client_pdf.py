"""The client's PDF of a period, with its file's name and a few lines for a covering message."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import AskReport, Figures, Report
from watchclock_shared.features.reports.rounds import RouteFigures
from watchclock_shared.features.sent_reports.messages import Latecomers

from .compliance import say_compliance
from .file_names import file_stem
from .pdf.photographs import Ask
from .pdf.render import render_pdf
from .remarks import has_compliance
from .round_words import headline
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


def covering_note(report: Report, late: Latecomers) -> str:
    lines = [f"{report.site}, {period(report)} ({report.timezone})."]
    if rounds := report.routes_total:
        lines.append(f"Rounds: {headline(rounds)} ({_verdicts(rounds)}).")
    if has_compliance(report):
        total = report.total
        figure = "cannot tell" if total.compliance_at_least is None else say_compliance(total)
        lines.append(f"Compliance: {figure}. Visits: {total.visits:,}. Lapses: {_verdicts(total)}.")
    lines += [tally.words() for tally in report.tallies]
    if report.entries:
        lines.append(f"Entries from the occurrence book: {len(report.entries):,}.")
    if late.entries:
        lines.append(f"Earlier entries, released since the last report: {len(late.entries):,}.")
    if late.reasons:
        lines.append(
            f"Reasons given since the last report, for earlier rounds or lapses: {len(late.reasons):,}."
        )
    return "\n".join(lines)


def _verdicts(counts: Figures | RouteFigures) -> str:
    return f"{counts.missed:,} missed, {counts.unverified:,} cannot tell, {counts.excused:,} excused"
