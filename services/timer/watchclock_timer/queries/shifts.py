"""Who is signed on, and who was."""

from watchclock_shared.messages.shifts import AskOnDuty, AskShifts, GuardShift
from watchclock_shared.messages.views import Page
from watchclock_shared.time.durations import FOREVER

from .base import Queries
from .paging import cursor_number, page_of
from .snapshot import Snapshot


def page_of_shifts(snapshot: Snapshot, question: AskShifts) -> Page[GuardShift]:
    span = (question.start or 0, FOREVER if question.end is None else question.end)
    after = cursor_number(question.cursor) if question.cursor else 0
    found = snapshot.ledger.shifts.during(span, after, question.limit + 1)
    return page_of(found, question, item=lambda shift: shift, cursor=lambda shift: shift.number)


def on_duty(snapshot: Snapshot, _: AskOnDuty) -> list[GuardShift]:
    return snapshot.ledger.shifts.on_duty()


QUERIES: Queries = [("history", AskShifts, page_of_shifts), ("quick", AskOnDuty, on_duty)]
