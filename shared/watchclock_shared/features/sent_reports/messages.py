"""What the notifier, the timer and the web service say about reports that send themselves."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.reports.messages import ReleasedEntry, Report
from watchclock_shared.messages.evidence import GuardReason
from watchclock_shared.messages.question import Command, Page, Paging, Question
from watchclock_shared.messages.wire import Instant

Hold = Literal["clock", "just_started"]
"""Why a report waits though its time may have come: the clock is in doubt, or may yet be corrected."""


@dataclass(frozen=True, slots=True, kw_only=True)
class NextReport:
    """The period that one `[[report]]` sends next."""

    report: str
    start: Instant
    end: Instant
    due_at: Instant
    is_due: bool = False
    hold: Hold | None = None
    periods: int = 1  # more than one after a long switch-off, or a long failure
    was_off: bool = False  # for the whole of it
    corrects_clock: bool = False  # a report was sent for these dates before, under a wrong clock
    follows_refusal: bool = False  # the report before it never arrived
    draft: str | None = None  # the id of its PDF, once that is made
    last_withholding: int = 0
    """The number of the latest action that took something back from the client's sight."""


@dataclass
class AskNextReports(Question[list[NextReport]]):
    """One for each `[[report]]` in the site file."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LateReason:
    name: str  # of the route or the checkpoint
    is_for_round: bool  # or else for a lapse
    due_at: Instant
    reason: GuardReason


@dataclass(frozen=True, slots=True)
class Latecomers:
    """What belongs to periods that a `[[report]]` has already sent, and was in none of its reports."""

    entries: list[ReleasedEntry] = field(default_factory=list)
    reasons: list[LateReason] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Carried:
    """The numbers of the entries and reasons that one report deals with, so that no later one does."""

    entries: list[int] = field(default_factory=list)
    reasons: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ReportToSend:
    report: Report
    latecomers: Latecomers
    carried: Carried


@dataclass
class AskReportToSend(Question[ReportToSend]):
    """One question for all three parts, so that a release cannot fall between them."""

    report: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportDraft:
    """A report that is ready to go."""

    id: str
    report: str
    start: Instant
    end: Instant
    title: str
    summary: str
    file_name: str
    pdf_base64: str
    last_withholding: int = 0  # as it was before the PDF was made
    carried: Carried = field(default_factory=Carried)


@dataclass
class KeepReportDraft(Command):
    draft: ReportDraft


@dataclass
class AskReportDraft(Question[ReportDraft]):
    """Asks for a draft to send. It is refused with 409 if it must no longer go."""

    id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportReceipt:
    """The notifier's word that a draft has gone. It rests in reports-sent.json."""

    id: str
    report: str
    name: str
    start: Instant
    end: Instant
    sent_at: Instant
    to: str
    unconfirmed: bool = False  # no try was ever answered, though any of them may have arrived
    refused: str | None = None  # why it was refused for good, and so never arrived


@dataclass
class RecordSentReports(Command):
    """A receipt that the ledger already has changes nothing."""

    receipts: list[ReportReceipt]


@dataclass(frozen=True, slots=True, kw_only=True)
class SentReport(ReportReceipt):
    has_pdf: bool  # false if it was sent after the backup that the ledger came from
    misdated: bool  # it was sent under a wrong clock, before its period had really ended


@dataclass
class AskSentReports(Question[Page[SentReport]], Paging):
    """The reports that have gone, newest first."""


@dataclass(frozen=True, slots=True)
class SentPdf:
    file_name: str
    pdf_base64: str


@dataclass
class AskSentPdf(Question[SentPdf]):
    id: str


@dataclass
class SendTestReport(Question[PushResult]):
    """Asks the notifier to send one `[[report]]` a test."""

    report: str
    author: str
