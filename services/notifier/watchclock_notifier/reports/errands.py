"""The slow steps of a report. Each blocks, so each runs in a lane."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from concurrent import futures
from typing import Any, TypeVar

from watchclock_notifier.rules.report_text import covering_text
from watchclock_shared.errors import Refusal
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

from .sending import Mail

A = TypeVar("A")
Wait = Callable[[futures.Future[Any], float], object]
"""Returns when the future is done, or after that many seconds."""
_PATIENCE_SECONDS = 60


def wait_on_this_thread(future: futures.Future[Any], seconds: float) -> None:
    futures.wait([future], seconds)


def signed(host: Host) -> dict[str, Any]:
    return {"id": host.rpc.new_id(), "author": "Watchclock", "role": "admin"}


class Errands:
    def __init__(self, host: Host, wait: Wait) -> None:
        self._host = host
        self._wait = wait

    def make_draft(self, report: ScheduledReport, due: NextReport) -> None:
        """The ledger has the PDF before it is sent, so every try sends the same one."""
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
