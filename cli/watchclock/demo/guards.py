"""The demo's guards: how they walk the route, and what they send."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from watchclock.simulation.rehearsal import Rehearsal, check_in
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.people.messages import JoinPeople, SetRoster
from watchclock_shared.features.phones.records import Scan, Who
from watchclock_shared.messages.records import Record
from watchclock_shared.site.model import Key, Site
from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_shared.time.instants import local
from watchclock_shared.time.timetable import slots_from
from watchclock_shared.vocabulary import fold

WELFARE_CHECK = "welfare"
SAYS_OK_EVERY = 40 * MINUTE  # so that it is never even due soon
SHIFT = 12 * HOUR

_ROUTE = "building"
_EVERY = 2 * HOUR  # as in site.toml
_BETWEEN_POINTS = 5 * MINUTE
# Rounds are counted back from the one that is under way. The power cut hides one more.
_SKIPPED = 7
_LATE = 3


def guard_at(site: Site, at: int) -> Key:
    """The guard who is on duty then.

    Each guard is a key in the site file, with which the demo scans as that guard.
    """
    return site.keys[at // SHIFT % len(site.keys)]


def guards_check_in(site: Site, point: Checkpoint, at: int) -> Record:
    guard = guard_at(site, at)
    record = check_in(point, at)
    if isinstance(record, Scan):
        record.by = Who(guard.label, f"key:{guard.id}")
    elif isinstance(record, Heard):
        record.events = [replace(event, by=guard.label) for event in record.events]
    return record


def join_guards(rehearsal: Rehearsal, site: Site, roster: SetRoster) -> None:
    """Has each guard's key, and the box's name for him, count as his account."""
    rehearsal.ask(roster)
    accounts = {person.name: person.id for person in roster.people}
    for guard in site.keys:
        for named in (f"key:{guard.id}", f"name:{fold(guard.label)}"):
            signed: dict[str, Any] = {"id": named, "author": "The demo", "role": "admin"}
            rehearsal.ask(JoinPeople(named, guard.label, accounts[guard.label], **signed))


def duty_around(now: int, zone: ZoneInfo) -> str:
    """A whole day's duty, set so that a round opened 10 to 15 minutes ago and is now under way."""
    opened = local(now - now % (5 * MINUTE) - 10 * MINUTE, zone)
    return f"{opened:%H:%M}-{opened:%H:%M}"


def walks(site: Site, now: int) -> Iterator[tuple[int, str]]:
    """When the guard reaches each point, in order, from a week before `now` and without end."""
    route = site.route[_ROUTE]
    random = Random(7)
    for slot in slots_from(site.timetable(route), now - 7 * DAY):
        rounds_ago = (now - slot.opens) // _EVERY
        if rounds_ago == _SKIPPED:
            continue
        sets_out = slot.opens + (35 * MINUTE if rounds_ago == _LATE else 2 * MINUTE)
        for number, checkpoint in enumerate(route.checkpoints):
            yield sets_out + number * _BETWEEN_POINTS + random.randrange(2 * MINUTE), checkpoint
