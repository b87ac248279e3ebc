"""What the notifier, the timer and the web service say about reports that send themselves."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.book.messages import ReleasedEntry
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.messages import RoundVerdict
from watchclock_shared.features.seals.messages import AmendmentCause, Seal
from watchclock_shared.messages.evidence import GuardReason
from watchclock_shared.messages.question import Command, Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.time.spans import Span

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
class Amended:
    """Why something has changed, and who changed it if a person did."""

    cause: AmendmentCause
    author: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class AmendedVerdict(Amended):
    """A round or a lapse whose verdict was another. With none, there was or is no such round or lapse."""

    name: str  # of the route or the checkpoint
    is_a_round: bool
    at: Instant  # when the round opened, or the lapse fell due
    was: RoundVerdict | None
    verdict: RoundVerdict | None
    excuse: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class AmendedEntry(Amended):
    number: int
    entry: ReleasedEntry | None  # None if its release was taken back


@dataclass(frozen=True, slots=True, kw_only=True)
class AmendedReason(Amended):
    name: str
    at: Instant
    reason: GuardReason | None  # None if its release was taken back


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """What has changed in the periods that a `[[report]]` has sent, since its last report."""

    restores: list[Seal] = field(default_factory=list)
    verdicts: list[AmendedVerdict] = field(default_factory=list)
    entries: list[AmendedEntry] = field(default_factory=list)
    reasons: list[AmendedReason] = field(default_factory=list)
    late_visits: int = 0
    moved_visits: int = 0  # since a clock turned out to have been wrong


@dataclass(frozen=True, slots=True)
class ReportToSend:
    report: Report
    changes: Changes
    last_amendment: int


@dataclass
class AskReportToSend(Question[ReportToSend]):
    """One question for all its parts, so that a release cannot fall between them."""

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
    last_amendment: int = 0  # it tells of those up to this number, and of the seals up to the next
    last_seal: int = 0
    asked_by: str | None = None  # who had it sent out of turn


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
    asked_by: str | None = None  # who had it sent out of turn; such a one moves no schedule on
    is_test: bool = False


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
class SendReportNow(Question[PushResult]):
    """Asks the notifier to send one `[[report]]`'s recipient a period out of turn, or with none a test."""

    report: str
    author: str
    period: Span | None = None
