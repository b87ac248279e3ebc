"""What the service measures of its own health, for the monitors that check it."""

from dataclasses import dataclass

from watchclock_shared.storage.disk import Disk
from watchclock_shared.time.durations import MINUTE

INGEST_DOWN_AFTER = 2 * MINUTE


@dataclass(frozen=True, slots=True)
class Backups:
    """How the nightly backups stand."""

    last_at: int | None
    have_had_time: bool  # one has been due for long enough, while we ran, to have been made
    failure: str | None  # why the latest try failed


@dataclass(frozen=True, slots=True)
class Vitals:
    """What the service measures for itself. `now` is the clock's, which moves even if ingest has stopped."""

    now: int
    disk: Disk
    ingest_overdue: bool
    ingest_just_heard: bool
    backups: Backups | None = None  # None if the site keeps none
