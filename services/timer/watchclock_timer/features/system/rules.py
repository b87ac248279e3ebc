"""When Watchclock's own troubles are worth an alert."""

from watchclock_shared.features.system.alerts import BackupOverdue, DiskLow, IngestDown, SystemWasOff
from watchclock_shared.time.durations import DAY, MINUTE
from watchclock_timer.engine.decisions import Open, Resolve, Wait
from watchclock_timer.engine.vitals import INGEST_DOWN_AFTER, Vitals

SYSTEM_OFF_AFTER = 2 * MINUTE
BACKUP_OVERDUE_AFTER = 2 * DAY
_ROOM_TO_SPARE = 1.2
"""The disk alert ends only well above the level that opens it, so that it cannot flap."""


def is_worth_telling(outage: SystemWasOff) -> bool:
    return outage.back_at - outage.off_at > SYSTEM_OFF_AFTER


def system_off(outage: SystemWasOff) -> Open | Wait:
    if not is_worth_telling(outage):
        return Wait("a restart is blind time, but needs nobody")
    return Open(outage, since=outage.off_at, replaces="superseded")


def ingest_down(vitals: Vitals, judged_until: int) -> Open | Resolve | Wait:
    if vitals.ingest_just_heard:
        return Resolve("heard")
    if not vitals.ingest_overdue:
        return Wait("its pulse is not overdue")
    since = judged_until or vitals.now - INGEST_DOWN_AFTER
    return Open(IngestDown(since=since), since=since)


def disk_low(vitals: Vitals) -> Open | Resolve | Wait:
    disk = vitals.disk
    if disk.low:
        return Open(DiskLow(free_bytes=disk.free), since=vitals.now)
    if disk.free > disk.reserve * _ROOM_TO_SPARE:
        return Resolve("corrected")
    return Wait("there is only just enough room")


def backup_overdue(vitals: Vitals, began_at: int) -> Open | Resolve | Wait:
    backups = vitals.backups
    if backups is None:
        return Resolve("removed")
    since = backups.last_at or began_at or vitals.now
    if vitals.now - since <= BACKUP_OVERDUE_AFTER:
        return Resolve("corrected")
    if not backups.have_had_time:
        return Wait("the computer may just have been off")
    return Open(BackupOverdue(last_at=backups.last_at, cause=backups.failure), since=since)
