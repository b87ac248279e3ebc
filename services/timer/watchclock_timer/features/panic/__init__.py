"""The panic button on a guard's phone."""

from watchclock_shared.features.panic.records import Panic
from watchclock_timer.engine.feature import Feature
from watchclock_timer.features.phones.monitor import store_from_phone

from .monitor import Panics, take_waiting_press

FEATURE = Feature(monitors=[Panics], commands=[take_waiting_press], raw_events={Panic: store_from_phone})
