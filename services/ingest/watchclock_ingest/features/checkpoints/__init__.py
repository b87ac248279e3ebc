"""Takes the pings of jobs."""

from watchclock_ingest.feature import Feature

from .pings import keep_failure, paths

FEATURE = Feature(paths=paths, salvage=keep_failure)
