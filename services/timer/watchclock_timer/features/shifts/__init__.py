"""Who is signed on, and the alert for staffed hours in which too few are."""

from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import Lapse
from watchclock_timer.engine.feature import Feature

from . import commands, queries
from .monitor import Shifts, keep_on_duty
from .staffing import Staffing
from .store import Activity, Rotas, ShiftStore, StaffingHistory

FEATURE = Feature(
    stores=[Rotas, StaffingHistory, ShiftStore, Activity],
    monitors=[Shifts, Staffing],
    commands=[commands.sign_on, commands.stay_on, commands.sign_off, commands.sign_off_other],
    queries={"history": [queries.page_of_shifts], "quick": [queries.on_duty, queries.staff]},
    reactions=[keep_on_duty],
    additions={
        Lapse: queries.lapse_with_duty,
        Round: queries.round_with_duty,
        GridRound: queries.round_with_duty,
    },
)
