"""A guard's own account of a lapse or a round. Unlike an excuse, it changes no verdict."""

from watchclock_shared.features.reasons.messages import GiveLapseReason, GiveRoundReason, WithholdReason
from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import Lapse
from watchclock_timer.engine.feature import Feature
from watchclock_timer.features.alerts.commands import RespondedTo

from .commands import give_lapse_reason, give_round_reason, take_note_as_reason, withhold_reason
from .queries import lapse_with_reasons, round_with_reasons
from .store import ReasonStore

FEATURE = Feature(
    stores=[ReasonStore],
    commands={
        GiveLapseReason: give_lapse_reason,
        GiveRoundReason: give_round_reason,
        WithholdReason: withhold_reason,
    },
    reactions={RespondedTo: take_note_as_reason},
    additions={Lapse: lapse_with_reasons, Round: round_with_reasons, GridRound: round_with_reasons},
)
