"""What the wall screen shows, the most pressing first."""

from watchclock_shared.features.wall.messages import AskBoard
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .queries import board

FEATURE = Feature(queries=[Query("screen", AskBoard, board)])
