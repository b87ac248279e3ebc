"""Who is signed on, and the alert for staffed hours in which nobody is."""

from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.features.shifts.messages import (
    AskOnDuty,
    AskShifts,
    AskStaff,
    SignOff,
    SignOffOther,
    SignOn,
)
from watchclock_shared.messages.evidence import Lapse
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .commands import sign_off, sign_off_other, sign_on
from .monitor import Shifts, Staffing
from .queries import lapse_with_duty, on_duty, page_of_shifts, round_with_duty, staff
from .store import Rotas, ShiftStore

FEATURE = Feature(
    stores=[Rotas, ShiftStore],
    monitors=[Shifts, Staffing],
    commands={SignOn: sign_on, SignOff: sign_off, SignOffOther: sign_off_other},
    queries=[
        Query("history", AskShifts, page_of_shifts),
        Query("quick", AskOnDuty, on_duty),
        Query("quick", AskStaff, staff),
    ],
    additions={Lapse: lapse_with_duty, Round: round_with_duty, GridRound: round_with_duty},
)
