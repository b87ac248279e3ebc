"""Places and jobs that must be heard from: their visits, lapses, alerts, mutes and excuses.

A gap between visits that is longer than the threshold is a lapse. Its verdict depends on what we could see
meanwhile, and late evidence can change it.
"""

from watchclock_shared.features.checkpoints.records import Ping
from watchclock_timer.engine.feature import Feature

from . import commands, queries
from .monitor.checkpoints import Checkpoints, store_ping
from .monitor.lapses import judge_source_again, redate_visits, wake_those_in_sight
from .store.lapses import ExcuseStore, LapseStore
from .store.mutes import MuteStore
from .store.states import CheckpointStates, Schedules
from .store.visits import VisitStore

FEATURE = Feature(
    stores=[Schedules, MuteStore, CheckpointStates, VisitStore, LapseStore, ExcuseStore],
    monitors=[Checkpoints],
    commands=[
        commands.mute_for,
        commands.take_break,
        commands.unmute,
        commands.excuse_lapse,
        commands.take_back_excuse,
    ],
    queries={
        "quick": [queries.page_of_checkpoints, queries.mutes_asked_for],
        "history": [queries.page_of_lapses],
    },
    raw_events={Ping: store_ping},
    topics=[queries.CHECKPOINT_STATE],
    reactions=[wake_those_in_sight, judge_source_again, redate_visits],
)
