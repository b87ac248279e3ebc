"""Who is signed on, and who was."""

from dataclasses import replace
from typing import TypeVar

from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.features.shifts.messages import (
    AskOnDuty,
    AskShifts,
    AskStaff,
    GuardShift,
    HoursStaffed,
    Staff,
)
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.question import Page
from watchclock_shared.time.durations import DAY, FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import ReadAhead, Snapshot, cursor_number, page_of

from .hours import hours_staffed
from .monitor import signed_off_at
from .rules import GRACE, DutyList
from .staffing import out_of_reach
from .store import ShiftStore, StaffingHistory

AnyRound = TypeVar("AnyRound", Round, GridRound)
_IN_USE_FOR = 30 * DAY


def page_of_shifts(snapshot: Snapshot, question: AskShifts) -> Page[GuardShift]:
    span = (question.start or 0, FOREVER if question.end is None else question.end)
    after = cursor_number(question.cursor) if question.cursor else 0
    found = snapshot.ledger[ShiftStore].during(span, after, question.limit + 1)
    return page_of(found, question, item=lambda shift: shift, cursor=lambda shift: shift.number)


def on_duty(snapshot: Snapshot, _: AskOnDuty) -> list[GuardShift]:
    return snapshot.ledger[ShiftStore].on_duty()


def staff(snapshot: Snapshot, _: AskStaff) -> Staff:
    shifts = snapshot.ledger[ShiftStore]
    recent = shifts.during((snapshot.now - DAY, FOREVER))
    was_used_lately = bool(recent) or shifts.last_end() > snapshot.now - _IN_USE_FOR
    running = [shift for shift in recent if shift.end is None]
    return Staff(
        in_use=snapshot.site.settings.staffed is not None or was_used_lately,
        recent=recent,
        signed_off_at={each.number: signed_off_at(snapshot.ledger, snapshot.site, each) for each in running},
    )


def staffed_during(snapshot: Snapshot, period: Span) -> HoursStaffed | None:
    ledger = snapshot.ledger
    start, end = past = (max(period[0], ledger.head.began_at), min(period[1], snapshot.now))
    away = out_of_reach(ledger, (start - GRACE, end))
    return hours_staffed(ledger[StaffingHistory].in_order(), ledger[ShiftStore].during(past), away, past)


def lapse_with_duty(snapshot: Snapshot, lapse: Lapse) -> Lapse:
    """Names those on duty when it fell due, and so not the relief who came and ended it."""
    names = _names_on_duty(snapshot, (lapse.due_at, lapse.due_at + 1))
    return replace(lapse, on_duty=names) if names else lapse


def round_with_duty(snapshot: Snapshot, round: AnyRound) -> AnyRound:
    """Names those on duty between its opening and its due time."""
    names = _names_on_duty(snapshot, (round.opens_at, round.due_at))
    return replace(round, on_duty=names) if names else round


def _names_on_duty(snapshot: Snapshot, span: Span) -> list[str]:
    return snapshot.once(_duty_lists).holding(span).names_during(span)


def _duty_lists(snapshot: Snapshot) -> ReadAhead[DutyList]:
    return ReadAhead(lambda span: DutyList(snapshot.ledger[ShiftStore].during(span)))
