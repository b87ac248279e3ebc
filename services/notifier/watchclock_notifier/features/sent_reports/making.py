"""The slow steps of a report: making its PDF and its covering text, and sending them.

Each blocks, so each runs in a lane. Of a report's URL, only its recipient leaves this module.
"""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from watchclock_notifier import sender
from watchclock_notifier.feature import Wait
from watchclock_notifier.rules.push_text import Push
from watchclock_notifier.sending.plugins import is_mail, plugin_for
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.sent_reports.messages import (
    AskReportDraft,
    AskReportToSend,
    KeepReportDraft,
    NextReport,
    ReportDraft,
)
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.messages.question import Question
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import DAY

TIMEOUT_SECONDS = 120  # a month of photographs, on a slow line
TEST_TIMEOUT_SECONDS = 25  # someone is waiting on a page

A = TypeVar("A")
_PATIENCE_SECONDS = 60


def covering_text(summary: str, due: NextReport, report: ScheduledReport) -> str:
    lines = [summary, ""]
    gathered = f"This one report covers {due.periods:,} {report.every}s"
    if due.was_off:
        lines.append("Watchclock was not running in this period, so it cannot tell what was patrolled.")
        if due.periods > 1:
            lines.append(f"{gathered}, in place of an empty report for each.")
    elif due.periods > 1:
        lines.append(f"{gathered}, which could not be sent when they fell due.")
    if due.corrects_clock:
        lines.append("It replaces one for these dates that was sent while the computer's clock was wrong.")
    if due.follows_refusal:
        lines.append("The report before this one was refused by a mail server, so ask the site for it.")
    lines.append("The full report is attached.")
    return "\n".join(lines)


def one_line(text: str) -> str:
    """Text on one line, since a line break in a subject would start another header."""
    return " ".join(text.split())


@dataclass(frozen=True, slots=True)
class Mail:
    title: str
    text: str
    file_name: str
    pdf: bytes


def send_mail(report: ScheduledReport, mail: Mail, timeout: float) -> PushResult:
    if mistake := sender.url_mistake(report):
        return PushResult(mistake)
    push = Push(title=one_line(mail.title), body=mail.text, priority="info")
    with TemporaryDirectory() as folder:
        file = Path(folder, mail.file_name)
        file.write_bytes(mail.pdf)
        return sender.send_with_file(report, push, file, timeout)


def recipient_of(report: ScheduledReport) -> str:
    """A mail's address, or else the service's name, since a topic or a chat's id can be the secret."""
    plugin = plugin_for(report)
    if plugin is None:
        return report.label
    if is_mail(plugin):
        return ", ".join(address for _, address in plugin.targets)
    return str(plugin.service_name)


def signed(host: Host) -> dict[str, Any]:
    return {"id": host.rpc.new_id(), "author": "Watchclock", "role": "admin"}


class ReportMaker:
    def __init__(self, host: Host, wait: Wait) -> None:
        self._host = host
        self._wait = wait

    def make_draft(self, report: ScheduledReport, due: NextReport) -> None:
        """Makes a report's PDF and stores it in the ledger, so that every try sends the same one."""
        from watchclock_reports.client_pdf import pdf_of_report  # most sites never need it

        to_send = self._ask(AskReportToSend(report.id, due.start, due.end))
        made = pdf_of_report(self._ask, self._host.site.id, to_send.report, to_send.latecomers)
        draft = ReportDraft(
            id=self._host.rpc.new_id(),
            report=report.id,
            start=due.start,
            end=due.end,
            title=made.title,
            summary=covering_text(made.summary, due, report),
            file_name=made.file_name,
            pdf_base64=b64encode(made.content).decode(),
            last_withholding=due.last_withholding,
            carried=to_send.carried,
        )
        self._ask(KeepReportDraft(draft, **signed(self._host)))

    def fetch_draft(self, draft_id: str) -> Mail:
        draft = self._ask(AskReportDraft(draft_id))
        return Mail(draft.title, draft.summary, draft.file_name, b64decode(draft.pdf_base64))

    def make_test(self, author: str) -> Mail:
        from watchclock_reports.client_pdf import client_pdf  # most sites never need it

        now = self._host.clock.now()
        made = client_pdf(self._ask, self._host.site.id, now - DAY, now)
        text = f"{author} sent this to check that reports reach you. It covers the last 24 hours."
        return Mail(f"Test: {made.title}", f"{text}\n\n{made.summary}", made.file_name, made.content)

    def _ask(self, question: Question[A]) -> A:
        future = self._host.rpc.ask("timer", question)
        self._wait(future, _PATIENCE_SECONDS)
        if future.cancel():  # this fails if the answer has come
            raise Refusal("the timer did not answer", 503)
        return future.result()
