"""The demo's guards, and what they send."""

from dataclasses import replace

from watchclock.simulation.rehearsal import check_in
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.phones.records import Scan, Who
from watchclock_shared.messages.records import Record
from watchclock_shared.site.model import Key, Site
from watchclock_shared.time.durations import HOUR, MINUTE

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
