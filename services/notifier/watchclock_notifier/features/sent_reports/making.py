"""The slow steps of a report: making its PDF and its covering text, and sending them.

Each blocks, so each runs in a lane. Of a report's URL, only its recipient leaves this module.
"""

from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from watchclock_notifier import sender
from watchclock_notifier.feature import Wait
from watchclock_notifier.rules.push_text import Push
from watchclock_notifier.sending.plugins import is_mail, plugin_for
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.sent_reports.messages import (
    AskReportDraft,
    AskReportToSend,
    Changes,
    KeepReportDraft,
    NextReport,
    RecordSentReports,
    ReportDraft,
    ReportReceipt,
    SendReportNow,
)
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.messages.question import Question
from watchclock_shared.runtime.host import Host
from watchclock_shared.text.language import later, say, say_counted, speaking
from watchclock_shared.text.sentence import spaced
from watchclock_shared.time.durations import DAY

TIMEOUT_SECONDS = 120  # a month of photographs, on a slow line
TEST_TIMEOUT_SECONDS = 25  # someone is waiting on a page

A = TypeVar("A")
_PATIENCE_SECONDS = 60
_ATTACHED = later("The full report is attached.")


def covering_text(summary: str, due: NextReport, report: ScheduledReport) -> str:
    lines = [summary, ""]
    periods = _say_periods(due.periods, report)
    if due.was_off:
        lines.append(say("Watchclock was not running in this period, so it cannot tell what was patrolled."))
        if due.periods > 1:
            lines.append(
                say(
                    "This one report covers {periods}, in place of an empty report for each.", periods=periods
                )
            )
    elif due.periods > 1:
        lines.append(
            say(
                "This one report covers {periods}, which could not be sent when they fell due.",
                periods=periods,
            )
        )
    if due.corrects_clock:
        lines.append(
            say("It replaces one for these dates that was sent while the computer's clock was wrong.")
        )
    if due.follows_refusal:
        lines.append(say("The report before this one was refused by a mail server, so ask the site for it."))
    lines.append(say(_ATTACHED))
    return "\n".join(lines)


def _say_periods(count: int, report: ScheduledReport) -> str:
    return {
        "shift": say_counted("{count} shift", "{count} shifts", count),
        "day": say_counted("{count} day", "{count} days", count),
        "week": say_counted("{count} week", "{count} weeks", count),
        "month": say_counted("{count} month", "{count} months", count),
    }[report.every]


def _saying_who_asked(draft: ReportDraft, order: SendReportNow) -> ReportDraft:
    draft = replace(draft, asked_by=order.author)
    if order.period:
        sent = spaced(say("{name} sent this.", name=order.author), _ATTACHED)
        return replace(draft, summary=f"{draft.summary}\n\n{sent}")
    text = say(
        "{name} sent this to check that reports reach you. It covers the last 24 hours.", name=order.author
    )
    return replace(draft, title=say("Test: {title}", title=draft.title), summary=f"{text}\n\n{draft.summary}")


def one_line(text: str) -> str:
    """Text on one line, since a line break in a subject would start another header."""
    return " ".join(text.split())


def send_mail(report: ScheduledReport, draft: ReportDraft, timeout: float) -> PushResult:
    if mistake := sender.url_mistake(report):
        return PushResult(mistake)
    push = Push(title=one_line(draft.title), body=draft.summary, priority="info")
    with TemporaryDirectory() as folder:
        file = Path(folder, draft.file_name)
        file.write_bytes(b64decode(draft.pdf_base64))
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
        with speaking(self._host.site.language_of(report)):
            to_send = self._ask(AskReportToSend(report.id, due.start, due.end))
            draft = self._draft(report, to_send.report, to_send.changes)
            summary = covering_text(draft.summary, due, report)
        self._keep(
            replace(
                draft,
                start=due.start,
                summary=summary,
                last_withholding=due.last_withholding,
                last_amendment=to_send.last_amendment,
            )
        )

    def make_out_of_turn(self, report: ScheduledReport, order: SendReportNow) -> ReportDraft:
        """Makes and stores a report that someone has asked for, or a test."""
        now = self._host.clock.now()
        with speaking(self._host.site.language_of(report)):
            to_send = self._ask(AskReportToSend(report.id, *order.period or (now - DAY, now)))
            draft = self._draft(
                report, to_send.report, Changes()
            )  # those wait for the report that is in turn
            draft = _saying_who_asked(replace(draft, last_amendment=to_send.last_amendment), order)
        self._keep(draft)
        return draft

    def fetch_draft(self, draft_id: str) -> ReportDraft:
        return self._ask(AskReportDraft(draft_id))

    def record(self, receipt: ReportReceipt) -> None:
        """Hands a receipt in at once, so that whoever waits finds it listed. It is handed in again anyway."""
        with suppress(Refusal):
            self._ask(RecordSentReports([receipt], **signed(self._host)))

    def _draft(self, report: ScheduledReport, made: Report, changes: Changes) -> ReportDraft:
        from watchclock_reports.client_pdf import client_pdf  # most sites never need it

        pdf = client_pdf(self._ask, self._host.site.id, made, changes)
        return ReportDraft(
            id=self._host.rpc.new_id(),
            report=report.id,
            start=made.start,
            end=made.end,
            title=pdf.title,
            summary=pdf.summary,
            file_name=pdf.file_name,
            pdf_base64=b64encode(pdf.content).decode(),
            last_seal=made.seal.number if made.seal else 0,
        )

    def _keep(self, draft: ReportDraft) -> None:
        self._ask(KeepReportDraft(draft, **signed(self._host)))

    def _ask(self, question: Question[A]) -> A:
        future = self._host.rpc.ask("timer", question)
        self._wait(future, _PATIENCE_SECONDS)
        if future.cancel():  # this fails if the answer has come
            raise Refusal("the timer did not answer", 503)
        return future.result()
