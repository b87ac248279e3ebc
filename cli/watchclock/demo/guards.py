"""The demo's guards, and what they send."""

from dataclasses import replace

from watchclock_shared.messages.records import Heard, Record, Scan, Who
from watchclock_shared.site.model import Checkpoint, Key, Site
from watchclock_shared.time.durations import HOUR, MINUTE

from ..simulation.rehearsal import check_in

WELFARE_CHECK = "welfare"
SAYS_OK_EVERY = 40 * MINUTE  # so that it is never even due soon
SHIFT = 12 * HOUR


def guard_at(site: Site, at: int) -> Key:
    """Each guard is a key in the site file, with which the demo scans as that guard."""
    return site.keys[at // SHIFT % len(site.keys)]


def guards_check_in(site: Site, point: Checkpoint, at: int) -> Record:
    guard = guard_at(site, at)
    record = check_in(point, at)
    if isinstance(record, Scan):
        record.by = Who(guard.label, f"key:{guard.id}")
    elif isinstance(record, Heard):
        record.events = [replace(event, by=guard.label) for event in record.events]
    return record
