"""Sends each report that the timer says is due, and gets word of it into the ledger."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from http import HTTPStatus

from watchclock_notifier.asker import Asker
from watchclock_notifier.feature import Context, Worker
from watchclock_notifier.rules.pacing import Pace, after_failure
from watchclock_notifier.store import Entries, Kind
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.sent_reports.messages import (
    AskNextReports,
    NextReport,
    RecordSentReports,
    ReportDraft,
    ReportReceipt,
    SendReportNow,
)
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.messages.question import Done
from watchclock_shared.messages.status import Beat, NotifierStatus, TargetStatus
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.files import write_whole
from watchclock_shared.time.durations import FOREVER, MINUTE

from .making import TEST_TIMEOUT_SECONDS, TIMEOUT_SECONDS, ReportMaker, recipient_of, send_mail, signed

FILENAME = "reports-sent.json"
_KEPT = 500
log = logging.getLogger("notifier")

PACES = Kind("report pace", Pace)  # by report

_MOST_UNANSWERED = 3
_AFTER_NO_ANSWER = 15 * MINUTE
"""A try that got no answer has most likely arrived, and a report is in no hurry, so its copies are few."""
_MAKE_AGAIN_AFTER = 5 * MINUTE
"""Making a PDF takes a whole core, so one that fails is not tried as often as a mail server is."""


class Receipts:
    """The latest receipts, in a file that neither a restore nor the loss of deliveries.db touches.

    They are all handed in again at each start, which is how a restored ledger learns what went after
    its backup.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._path = host.data / FILENAME
        self._recording: Asker[Done] = Asker(host)
        try:
            self._latest = decode(list[ReportReceipt], self._path.read_bytes())
        except (OSError, ValueError):
            self._latest = []
        self._unrecorded = list(self._latest)
        self._handed_in = 0  # how many of those were in the latest command

    @property
    def all_recorded(self) -> bool:
        return not self._unrecorded

    def add(self, receipt: ReportReceipt) -> None:
        self._unrecorded.append(receipt)
        self._latest = [*self._latest, receipt][-_KEPT:]
        try:
            write_whole(self._path, encode(self._latest, list[ReportReceipt]))
        except OSError as error:
            log.warning("Cannot write %s: %s", FILENAME, error.strerror)

    def tick(self) -> None:
        if self._recording.take_answer():
            del self._unrecorded[: self._handed_in]
        if self._unrecorded and not self._recording.busy:
            self._handed_in = len(self._unrecorded)
            self._recording.ask(RecordSentReports(self._unrecorded, **signed(self._host)))


class Mailer(Worker):
    """Sends each report in two steps: its draft is made and stored, and then it is sent.

    Each step starts from a fresh answer of the timer's, which alone knows what is due. None starts while the
    ledger lacks a receipt, so a report that went while the timer was down does not go again.
    """

    def __init__(self, notifier: Context) -> None:
        self._host = host = notifier.host
        self._paces = notifier.store[PACES]
        self._maker = ReportMaker(host, notifier.wait)
        self._receipts = Receipts(host)
        self._next_reports: Asker[list[NextReport]] = Asker(host)
        self._ask_time = Every(host.clock, MINUTE)
        self._ask_at = 0  # a judged time at which to ask, without waiting for the minute
        self._reports = host.site.report
        self._busy: set[str] = set()
        self._busy_when_asked: set[str] = set()  # the answer may be from before their step ended
        self._make_again: dict[str, Every] = {}
        self._delivered: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()
        self._delivered_at: dict[str, int] = {}
        self._test_errors: dict[str, str] = {}
        host.rpc.answer(SendReportNow, self._send_now, lambda job: host.lane("reports out of turn")(job))

    def hear(self, beat: Beat) -> None:
        if not self._reports or self._next_reports.busy or not self._receipts.all_recorded:
            return
        if self._ask_time.wait() <= 0 or (beat.judged_until or 0) >= self._ask_at:
            self._ask_time.restart()
            self._ask_at = FOREVER
            self._busy_when_asked = set(self._busy)
            self._next_reports.ask(AskNextReports())

    def tick(self) -> None:
        self._follow_the_site_file()
        self._receipts.tick()
        now = self._host.clock.now()
        for upcoming in self._next_reports.take_answer() or []:
            report = self._reports.get(upcoming.report)
            if report and report.id not in self._busy | self._busy_when_asked:
                self._consider(report, upcoming, now)

    def add_status(self, status: NotifierStatus) -> NotifierStatus:
        reports = [
            TargetStatus(
                name,
                delivered=self._delivered[name],
                failed=self._failed[name],
                failing_since=self._pace(name).failing_since,
                error=self._pace(name).error or self._test_errors.get(name),
                delivered_at=self._delivered_at.get(name),
            )
            for name in self._reports
        ]
        return replace(status, reports=reports)

    def _follow_the_site_file(self) -> None:
        before = self._reports
        self._reports = self._host.site.report
        if self._reports is before:
            return
        self._ask_at = 0
        for name, report in before.items():
            if self._reports.get(name) != report:
                self._forget_failures(name)
                self._delivered_at.pop(name, None)

    def _consider(self, report: ScheduledReport, upcoming: NextReport, now: int) -> None:
        pace = self._pace(report.id)
        # A failure that is dated in the future is from before the clock was set back.
        is_backing_off = pace.failed_at <= now < pace.retry_at
        make_again = self._make_again.get(report.id)
        if not upcoming.is_due:
            if upcoming.due_at > now:
                self._ask_at = min(self._ask_at, upcoming.due_at)
        elif is_backing_off:
            self._ask_at = min(self._ask_at, pace.retry_at)
        elif upcoming.draft:
            self._start(f"{report.id} reports", report, partial(self._send, report, upcoming.draft))
        elif make_again is None or make_again.wait() <= 0:
            # One lane for all, so that only one PDF is made at a time.
            self._start("making reports", report, partial(self._make, report, upcoming))

    def _start(self, lane: str, report: ScheduledReport, step: Callable[[], Callable[[], None]]) -> None:
        """Runs `step` in a lane. That returns what is then to be done on the service's own thread."""

        def finish(outcome: Callable[[], None]) -> None:
            self._busy.remove(report.id)
            self._ask_at = 0
            outcome()

        def run() -> None:
            try:
                outcome = step()
            except Exception as error:
                outcome = partial(self._fail, report, _failure(error))
            self._host.post(partial(finish, outcome))

        self._busy.add(report.id)
        self._host.lane(lane)(run)

    def _make(self, report: ScheduledReport, due: NextReport) -> Callable[[], None]:
        try:
            self._maker.make_draft(report, due)
        except Exception as error:
            return partial(self._fail_to_make, report, _failure(error))
        return lambda: None

    def _send(self, report: ScheduledReport, draft_id: str) -> Callable[[], None]:
        try:
            draft = self._maker.fetch_draft(draft_id)
        except Refusal as refusal:
            if refusal.status != HTTPStatus.CONFLICT:
                raise
            return lambda: None  # the timer's next answer says what to do instead
        return partial(self._after_sending, report, draft, send_mail(report, draft, TIMEOUT_SECONDS))

    def _after_sending(self, report: ScheduledReport, draft: ReportDraft, result: PushResult) -> None:
        unconfirmed = result.uncertain and self._pace(report.id).timeouts + 1 >= _MOST_UNANSWERED
        gives_up = unconfirmed or result.for_good
        if result.error and not gives_up:
            self._fail(report, result)
            return
        refused = result.error if result.for_good else None
        self._receipts.add(replace(self._receipt(report, draft, unconfirmed), refused=refused))
        log.info("The report %s: %s", report.id, result.error or "delivered")
        if gives_up:
            self._failed[report.id] += 1
            # It still shows as failing, but the next report starts with quick retries.
            self._paces.put(report.id, Pace(error=result.error, failing_since=self._host.clock.now()))
        else:
            self._delivered[report.id] += 1
            self._after_arrival(report.id)

    def _fail_to_make(self, report: ScheduledReport, result: PushResult) -> None:
        self._make_again[report.id] = Every(self._host.clock, _MAKE_AGAIN_AFTER, first=_MAKE_AGAIN_AFTER)
        self._fail(report, result)

    def _fail(self, report: ScheduledReport, result: PushResult) -> None:
        self._failed[report.id] += 1
        if self._reports.get(report.id) != report:
            return  # it says nothing of the url that the report has now
        pace = self._pace(report.id)
        if pace.error != result.error:
            log.warning("The report %s failed, and will be tried again: %s", report.id, result.error)
        now = self._host.clock.now()
        failed = after_failure(pace, result.error or "", result.uncertain, now)
        if result.uncertain:
            failed = replace(failed, retry_at=now + _AFTER_NO_ANSWER)
        # A refusal in between does not take back the copies that may have arrived.
        self._paces.put(report.id, replace(failed, timeouts=pace.timeouts + result.uncertain))

    def _send_now(self, order: SendReportNow) -> PushResult:
        report = self._host.site.report.get(order.report)
        if report is None:
            raise Refusal("There is no such report", 404)
        try:
            draft = self._maker.make_out_of_turn(report, order)
        except Exception as error:
            return _failure(error)
        result = send_mail(report, draft, TIMEOUT_SECONDS if order.period else TEST_TIMEOUT_SECONDS)
        log.info("The report %s, for %r: %s", report.id, order.author, result.error or "delivered")
        if result.uncertain or not result.error:
            receipt = replace(self._receipt(report, draft, result.uncertain), is_test=order.period is None)
            self._host.post(partial(self._receipts.add, receipt))
            self._maker.record(receipt)
        self._host.post(partial(self._after_sending_now, report, result))
        return result

    def _receipt(self, report: ScheduledReport, draft: ReportDraft, unconfirmed: bool) -> ReportReceipt:
        return ReportReceipt(
            id=draft.id,
            report=report.id,
            name=report.label,
            start=draft.start,
            end=draft.end,
            sent_at=self._host.clock.now(),
            to=recipient_of(report),
            unconfirmed=unconfirmed,
            asked_by=draft.asked_by,
        )

    def _after_sending_now(self, report: ScheduledReport, result: PushResult) -> None:
        if self._reports.get(report.id) != report:
            return
        if result.error:
            self._test_errors[report.id] = result.error
        else:
            self._after_arrival(report.id)
            self._ask_at = 0

    def _after_arrival(self, name: str) -> None:
        self._delivered_at[name] = self._host.clock.now()
        self._forget_failures(name)

    def _forget_failures(self, name: str) -> None:
        self._paces.drop(name)
        self._test_errors.pop(name, None)
        self._make_again.pop(name, None)

    def _pace(self, name: str) -> Pace:
        return self._paces.all.get(name, Pace())


def _failure(error: Exception) -> PushResult:
    if isinstance(error, Refusal):
        return PushResult(str(error).rstrip("."))
    return PushResult(f"the report could not be made ({type(error).__name__})")  # its text may hold the URL


def failing_reports(connection: sqlite3.Connection) -> dict[str, str]:
    """The error of each report whose latest try failed, for a process that only reads deliveries.db."""
    return {report: pace.error for report, pace in Entries(connection, PACES).all.items() if pace.error}
