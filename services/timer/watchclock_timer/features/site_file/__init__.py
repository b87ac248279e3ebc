"""The site file's own history.

The timer may be far behind ingest, so each record is judged by what the file said at its own time.
"""

from watchclock_timer.commands.site_changes import SiteFileHistory
from watchclock_timer.engine.feature import Feature
from watchclock_timer.store.site_file import RecordedVersions, SiteTermsStore

FEATURE = Feature(stores=[SiteTermsStore, RecordedVersions], monitors=[SiteFileHistory])
