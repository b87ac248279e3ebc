"""A guard's own account of a lapse or a round. Unlike an excuse, it changes no verdict."""

from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import Lapse
from watchclock_timer.engine.feature import Feature

from . import commands, queries
from .store import ReasonStore

FEATURE = Feature(
    stores=[ReasonStore],
    commands=[
        commands.give_lapse_reason,
        commands.give_round_reason,
        commands.release_reason,
        commands.withhold_reason,
    ],
    reactions=[commands.take_note_as_reason],
    additions={
        Lapse: queries.lapse_with_reasons,
        Round: queries.round_with_reasons,
        GridRound: queries.round_with_reasons,
    },
)
