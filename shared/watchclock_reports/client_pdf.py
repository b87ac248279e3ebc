"""The client's PDF of a period, with its file's name and a few lines for a covering message."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.features.sent_reports.messages import Changes
from watchclock_shared.text.language import say
from watchclock_shared.text.sentence import commas, headed, with_aside, with_stop

from .document.front_page import FrontPage, front_page
from .file_names import file_stem
from .pdf.photographs import Ask
from .pdf.render import render_pdf
from .words import period

_MOST_IN_A_LIST = 5


@dataclass(frozen=True, slots=True)
class ClientPdf:
    content: bytes
    file_name: str
    title: str
    summary: str
    """Plain text, on a few lines."""


def client_pdf(ask: Ask, site_id: str, report: Report, changes: Changes) -> ClientPdf:
    """Makes a report's PDF and its covering text.

    It blocks for seconds, so call it on a worker thread, where it also calls `ask`. A `Refusal` says why
    there is no PDF.
    """
    return ClientPdf(
        content=render_pdf(report, ask, changes),
        file_name=file_stem(site_id, (report.start, report.end), ZoneInfo(report.timezone)) + ".pdf",
        title=headed(say("Patrol report"), commas(report.site, period(report))),
        summary=covering_note(front_page(report, changes)),
    )


def covering_note(front: FrontPage) -> str:
    """Page one as plain text, with only the start of each list."""
    paragraphs = [
        [with_stop(with_aside(commas(front.site, front.period), front.timezone))],
        [*(figure.text for figure in front.figures), *front.remarks],
    ]
    for listing in front.lists:
        shown = listing.statements[:_MOST_IN_A_LIST]
        lines = [
            "- " + (headed(ROUND_WORDS[each.verdict], each.text) if each.verdict else each.text)
            for each in shown
        ]
        paragraphs.append(
            [headed(listing.title, "").rstrip(), *lines, listing.more(len(shown), say("in the report")) or ""]
            if shown
            else [listing.if_empty or ""]
        )
    paragraphs.append([front.sealed, front.fingerprint or ""])
    return "\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs if any(lines))
