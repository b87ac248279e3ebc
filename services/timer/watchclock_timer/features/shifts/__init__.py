"""Who is signed on, and the alert for staffed hours in which nobody is."""

from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import Lapse
from watchclock_timer.engine.feature import Feature

from . import commands, queries
from .monitor import Shifts, Staffing
from .store import Rotas, ShiftStore

FEATURE = Feature(
    stores=[Rotas, ShiftStore],
    monitors=[Shifts, Staffing],
    commands=[commands.sign_on, commands.sign_off, commands.sign_off_other],
    queries={"history": [queries.page_of_shifts], "quick": [queries.on_duty, queries.staff]},
    additions={
        Lapse: queries.lapse_with_duty,
        Round: queries.round_with_duty,
        GridRound: queries.round_with_duty,
    },
)
