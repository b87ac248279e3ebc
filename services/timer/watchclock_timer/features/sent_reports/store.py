"""The reports that have been sent, and the draft that each `[[report]]` is trying to send."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import asdict, fields

from sqlalchemy import (
    Boolean,
    Column,
    Integer,
    LargeBinary,
    Table,
    Text,
    delete,
    func,
    literal_column,
    select,
    update,
)

from watchclock_shared.features.sent_reports.messages import ReportDraft, ReportReceipt, SentPdf, SentReport
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.ledger.store import Horizons, StateStore, Store, metadata

from .rules import Mailed, ReportState, after_misdating

SENT_REPORTS = Table(
    "sent_reports",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("report", Text, nullable=False),
    # The period is printed on the PDF, so a correction of the clock leaves it alone.
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("made_at", Integer, nullable=False),
    Column("last_withholding", Integer, nullable=False),
    Column("sent_at", Integer),  # null for a draft
    Column("name", Text),
    Column("to", Text),
    Column("unconfirmed", Boolean, nullable=False),
    Column("misdated", Boolean, nullable=False),
    Column("title", Text),
    Column("summary", Text),
    Column("file_name", Text),
    Column("last_amendment", Integer),  # this and the next are null if its draft is not known
    Column("last_seal", Integer),
    Column("asked_by", Text),
    Column("is_test", Boolean, nullable=False, server_default=literal_column("0")),
    Column("refused", Text),
    Column("pdf", LargeBinary),  # last, so that SQLite reads the other columns without going through it
)
_reports = SENT_REPORTS.c
_IS_DRAFT = _reports.sent_at.is_(None)
_IN_TURN = _reports.asked_by.is_(None)
_EMPTY_ROW = dict.fromkeys(_reports.keys()) | {
    "last_withholding": 0,
    "unconfirmed": False,
    "misdated": False,
    "is_test": False,
}
_LISTED = select(
    *(_reports[field.name] for field in fields(ReportReceipt)),
    _reports.misdated,
    _reports.file_name.is_not(None).label("has_pdf"),
)
_WITHHOLDINGS = ("withheld_entry", "kept_back_entry", "withheld_reason")


class SentReportStore(Store):
    table = SENT_REPORTS

    def put_draft(self, draft: ReportDraft, now: int) -> None:
        self._drop_drafts(draft.report, in_turn=draft.asked_by is None)
        row = asdict(draft)
        pdf = b64decode(row.pop("pdf_base64"))
        self._put(**_EMPTY_ROW | row | {"made_at": now, "pdf": pdf})

    def usable_draft(self, report: str, start: int) -> tuple[str, int] | None:
        """The id and the period's end of a draft, unless something in it may have been withheld since."""
        query = select(_reports.id, _reports.end, _reports.last_withholding).where(
            _IS_DRAFT, _IN_TURN, _reports.report == report, _reports.start == start
        )
        row = self._execute(query).first()
        if row is None or row.last_withholding < self.last_withholding():
            return None
        return (row.id, row.end)

    def draft(self, draft_id: str) -> ReportDraft | None:
        row = self._execute(select(self.table).where(_IS_DRAFT, _reports.id == draft_id)).first()
        if row is None:
            return None
        return ReportDraft(
            id=row.id,
            report=row.report,
            start=row.start,
            end=row.end,
            title=row.title,
            summary=row.summary,
            file_name=row.file_name,
            pdf_base64=b64encode(row.pdf).decode(),
            last_withholding=row.last_withholding,
        )

    def last_withholding(self) -> int:
        """The number of the latest action that took something back from the client's sight."""
        return self._ledger.actions.last_number_of(_WITHHOLDINGS)

    def was_sent(self, draft_id: str) -> bool:
        query = select(_reports.number).where(~_IS_DRAFT, _reports.id == draft_id)
        return self._execute(query).first() is not None

    def mark_sent(self, receipt: ReportReceipt, misdated: bool) -> None:
        """Records a report as sent. If a restored ledger lacks the draft, it is listed without its PDF."""
        row = asdict(receipt) | {"misdated": misdated}
        if not self._execute(update(self.table).where(_reports.id == receipt.id).values(row)).rowcount:
            self._put(**_EMPTY_ROW | row | {"made_at": receipt.sent_at})
        if receipt.asked_by is None:
            self._drop_drafts(receipt.report, in_turn=True)

    def newest_first(self, limit: int, after: str | None = None) -> list[SentReport]:
        """The reports that have gone. `after` is the id of the last one already read."""
        query = _LISTED.where(~_IS_DRAFT)
        if after:
            last_read = select(_reports.number).where(_reports.id == after).scalar_subquery()
            query = query.where(_reports.number < last_read)
        rows = self._execute(query.order_by(_reports.number.desc()).limit(limit))
        return [SentReport(**row._mapping) for row in rows]

    def mailed(self, report: str) -> list[Mailed]:
        """Those that went, but for tests, and any under a wrong clock, since another replaces that."""
        told = (_reports.made_at, _reports.last_amendment, _reports.last_seal)
        query = select(_reports.start, _reports.end, *told, _IN_TURN, _reports.refused.is_not(None)).where(
            ~_IS_DRAFT, ~_reports.is_test, ~_reports.misdated, _reports.report == report
        )
        return [Mailed((start, end), *rest) for start, end, *rest in self._execute(query)]

    def pdf(self, sent_id: str) -> SentPdf | None:
        query = select(_reports.file_name, _reports.pdf).where(~_IS_DRAFT, _reports.id == sent_id)
        row = self._execute(query).first()
        return SentPdf(row.file_name, b64encode(row.pdf).decode()) if row and row.pdf else None

    def has_misdated(self, report: str, period: Span) -> bool:
        start, end = period
        query = select(_reports.number).where(
            _reports.misdated, _reports.report == report, _reports.start < end, _reports.end > start
        )
        return self._execute(query).first() is not None

    def was_refused(self, report: str, ending_at: int) -> bool:
        this = (_IN_TURN, _reports.report == report, _reports.end == ending_at, _reports.refused.is_not(None))
        return self._execute(select(_reports.number).where(*this)).first() is not None

    def redate(self, correction: ClockCorrection) -> None:
        # A draft shows the times as they were before the correction, so it is made again.
        self._execute(delete(self.table).where(_IS_DRAFT, _reports.made_at > correction.unchanged_until))
        self._redate_column(_reports.made_at, correction)
        self._redate_column(_reports.sent_at, correction)
        self._owe_misdated_again()

    def _owe_misdated_again(self) -> None:
        """Marks those that turn out to have gone before their period had ended, which is then still owed."""
        states = self._ledger[ReportStates]
        too_early = (_reports.sent_at < _reports.end) & ~_reports.misdated & _IN_TURN
        for sent in self._execute(_LISTED.where(too_early)).all():
            states.put(sent.report, after_misdating(states[sent.report], sent.start, sent.sent_at))
        self._execute(update(self.table).where(too_early).values(misdated=True))

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(func.coalesce(_reports.sent_at, _reports.made_at) < horizons.history)

    def _drop_drafts(self, report: str, in_turn: bool) -> None:
        self._execute(
            delete(self.table).where(_IS_DRAFT, _IN_TURN if in_turn else ~_IN_TURN, _reports.report == report)
        )


class ReportStates(StateStore[ReportState]):
    """How far each `[[report]]` has got, by its id."""

    kind = "report"
