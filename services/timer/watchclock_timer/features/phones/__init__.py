"""What guards' phones send, and the times when the web service could not have taken it."""

from watchclock_shared.features.phones.records import Scan, UnreadPhoto
from watchclock_timer.engine.feature import Feature

from .monitor import Phones, store_from_phone

FEATURE = Feature(monitors=[Phones], raw_events={Scan: store_from_phone, UnreadPhoto: store_from_phone})
