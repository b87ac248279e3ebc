"""A lone worker's check calls.

Each is a checkpoint, whose visits and lapses are kept like any other's. Here it is decided whose it is, and
so what answers it, and its alert is judged, since that must open whether or not we can see.
"""

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_timer.engine.feature import Feature

from .commands import say_reached
from .holding import hear_sign_of_life, let_go, with_holder
from .monitor import WELFARE_ALERTS, Welfare
from .store import CheckCalls

FEATURE = Feature(
    stores=[CheckCalls],
    monitors=[Welfare],
    commands=[say_reached],
    reactions=[hear_sign_of_life, let_go],
    additions={CheckpointView: with_holder},
    parts=[WELFARE_ALERTS],
)
