"""The site file's own history.

The timer may be far behind ingest, so each record is judged by what the file said at its own time.
"""

from watchclock_timer.engine.feature import Feature

from .monitor import SiteFileHistory
from .store import RecordedVersions, SiteTermsStore

FEATURE = Feature(stores=[SiteTermsStore, RecordedVersions], monitors=[SiteFileHistory])
