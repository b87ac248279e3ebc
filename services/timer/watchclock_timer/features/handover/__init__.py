"""What someone who is signing on needs to know of the last shift."""

from watchclock_shared.features.handover.messages import AskHandover
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query
from watchclock_timer.queries.handover import handover

FEATURE = Feature(queries=[Query("history", AskHandover, handover)])
