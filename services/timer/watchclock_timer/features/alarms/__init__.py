"""Alerts for a device's own events, such as a fall, a fire or a lost picture."""

from watchclock_timer.engine.feature import Feature

from .monitor import Alarms, end_lost_picture, note_loss_report, reinstate_alarms

FEATURE = Feature(monitors=[Alarms], reactions=[reinstate_alarms, note_loss_report, end_lost_picture])
