"""What someone who is signing on needs to know of the last shift."""

from watchclock_shared.features.handover.messages import AskHandover
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .queries import handover

FEATURE = Feature(queries=[Query("history", AskHandover, handover)])
