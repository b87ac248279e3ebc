"""Takes what guards' phones have sent to the web service."""

from watchclock_ingest.feature import Feature

from .inbox import Phones

FEATURE = Feature(workers=[Phones])
