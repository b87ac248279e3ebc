"""Reports to the site's control rooms, and brings back what their operators do."""

from watchclock_notifier.feature import Feature

from .uplinks import Uplinks

FEATURE = Feature(worker=Uplinks)
