"""Places and jobs that must be heard from: their visits, lapses, alerts, mutes and excuses.

A gap between visits that is longer than the threshold is a lapse. Its verdict depends on what we could see
meanwhile, and late evidence can change it.
"""

from watchclock_shared.features.checkpoints.messages import (
    AskCheckpoints,
    AskLapses,
    AskMutes,
    ExcuseLapse,
    MuteFor,
    TakeBackExcuse,
    TakeBreak,
    Unmute,
)
from watchclock_shared.features.checkpoints.records import Ping
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query
from watchclock_timer.features.devices.notices import ClockFoundWrong, PastSightChanged, SightChanged

from .commands import excuse_lapse, mute_for, take_back_excuse, take_break, unmute
from .monitor.checkpoints import Checkpoints, store_ping
from .monitor.lapses import judge_source_again, redate_visits, wake_those_in_sight
from .queries import CHECKPOINT_STATE, mutes_asked_for, page_of_checkpoints, page_of_lapses
from .store.lapses import ExcuseStore, LapseStore
from .store.mutes import MuteStore
from .store.states import CheckpointStates, Schedules
from .store.visits import VisitStore

FEATURE = Feature(
    stores=[Schedules, MuteStore, CheckpointStates, VisitStore, LapseStore, ExcuseStore],
    monitors=[Checkpoints],
    commands={
        MuteFor: mute_for,
        TakeBreak: take_break,
        Unmute: unmute,
        ExcuseLapse: excuse_lapse,
        TakeBackExcuse: take_back_excuse,
    },
    queries=[
        Query("quick", AskCheckpoints, page_of_checkpoints),
        Query("quick", AskMutes, mutes_asked_for),
        Query("history", AskLapses, page_of_lapses),
    ],
    raw_events={Ping: store_ping},
    topics=[CHECKPOINT_STATE],
    reactions={
        SightChanged: wake_those_in_sight,
        PastSightChanged: judge_source_again,
        ClockFoundWrong: redate_visits,
    },
)
