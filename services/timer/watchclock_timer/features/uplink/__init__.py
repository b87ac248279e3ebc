"""What a site reports to its control rooms, and obeying their operators."""

from watchclock_timer.engine.feature import Feature

from . import commands, queries
from .monitor import ControlRooms

FEATURE = Feature(
    monitors=[ControlRooms],
    commands=[commands.obey_operator, commands.note_link],
    queries={"feed": [queries.alerts_to_report], "uplink": [queries.in_hand, queries.last_day]},
)
