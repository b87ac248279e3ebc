"""Alerts for a device's own events, such as a fall, a fire or a lost picture."""

from watchclock_timer.engine.feature import Feature
from watchclock_timer.features.devices.notices import DeviceReturned, LossReported, RepeatsStopped

from .monitor import Alarms, end_lost_picture, note_loss_report, reinstate_alarms

FEATURE = Feature(
    monitors=[Alarms],
    reactions={
        DeviceReturned: reinstate_alarms,
        LossReported: note_loss_report,
        RepeatsStopped: end_lost_picture,
    },
)
