"""`[[watcher]]` in the site file."""

from pydantic import Field

from watchclock_shared.site.tables import Duration, Entry, Token
from watchclock_shared.time.durations import HOUR


class Watcher(Entry):
    """`[[watcher]]`: a script that reports every problem that it sees now."""

    token: Token | None = Field(None, repr=False)
    """Required. It reports to `/watch/<token>`."""
    silent_after: Duration = 25 * HOUR
    """How long with no report opens `watcher_silent`. For Alertmanager and Grafana it applies only if
    written."""
