"""Who is signed on, and who was."""

from watchclock_shared.features.handover.messages import AskHandover
from watchclock_shared.features.shifts.messages import AskOnDuty, AskShifts, AskStaff, GuardShift, Staff
from watchclock_shared.messages.question import Page
from watchclock_shared.time.durations import DAY, FOREVER

from .base import Queries
from .handover import handover
from .paging import cursor_number, page_of
from .snapshot import Snapshot

_IN_USE_FOR = 30 * DAY


def page_of_shifts(snapshot: Snapshot, question: AskShifts) -> Page[GuardShift]:
    span = (question.start or 0, FOREVER if question.end is None else question.end)
    after = cursor_number(question.cursor) if question.cursor else 0
    found = snapshot.ledger.shifts.during(span, after, question.limit + 1)
    return page_of(found, question, item=lambda shift: shift, cursor=lambda shift: shift.number)


def on_duty(snapshot: Snapshot, _: AskOnDuty) -> list[GuardShift]:
    return snapshot.ledger.shifts.on_duty()


def staff(snapshot: Snapshot, _: AskStaff) -> Staff:
    shifts = snapshot.ledger.shifts
    recent = shifts.during((snapshot.now - DAY, FOREVER))
    was_used_lately = bool(recent) or shifts.last_end() > snapshot.now - _IN_USE_FOR
    return Staff(in_use=snapshot.site.settings.staffed is not None or was_used_lately, recent=recent)


QUERIES: Queries = [
    ("history", AskShifts, page_of_shifts),
    ("history", AskHandover, handover),
    ("quick", AskOnDuty, on_duty),
    ("quick", AskStaff, staff),
]
