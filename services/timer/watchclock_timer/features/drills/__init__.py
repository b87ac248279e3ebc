"""The daily drill: its alert, and the record of who answered it or why it could not run."""

from watchclock_timer.engine.feature import Feature
from watchclock_timer.features.history.queries import Tallier

from . import queries
from .monitor import Drills
from .store import Attendances, DrillTimes

FEATURE = Feature(
    stores=[DrillTimes, Attendances],
    monitors=[Drills],
    queries={"history": [queries.page_of_drills]},
    parts=[Tallier(queries.tally)],
)
