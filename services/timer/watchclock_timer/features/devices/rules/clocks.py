"""Telling a device whose clock is wrong from one that is flushing a buffer."""

from dataclasses import dataclass, replace

from watchclock_shared.features.devices.alerts import DeviceClockWrong
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import DAY, MINUTE, SECOND
from watchclock_timer.engine.decisions import Open, Resolve, Wait

TOLERANCE = 2 * MINUTE
AGREEMENT = 10 * SECOND
RESET = 365 * DAY
"""No device holds an event back for this long, so an older time is from a clock that has reset."""


@dataclass(frozen=True, slots=True)
class OffsetRun:
    """Messages in a row that were all off by about the same amount."""

    first_arrival: Stamp
    first_event: int  # the ledger's number for the first event that they may hold
    count: int
    lowest: int
    highest: int


def extend_run(run: OffsetRun | None, offset: int, now: int, next_event: int) -> OffsetRun | None:
    if abs(offset) <= TOLERANCE:
        return None
    if run:
        lowest = min(run.lowest, offset)
        highest = max(run.highest, offset)
        if highest - lowest <= AGREEMENT:
            return replace(run, count=run.count + 1, lowest=lowest, highest=highest)
    return OffsetRun(first_arrival=now, first_event=next_event, count=1, lowest=offset, highest=offset)


def wrong_clock(
    run: OffsetRun | None, offset: int, known_wrong: bool, device_name: str, now: int
) -> Open | Resolve | Wait:
    if run is None:
        return Resolve("corrected") if known_wrong else Wait("its clock is right")
    if known_wrong:
        return Wait("its clock is still wrong")
    proved = run.count >= 3 and now - run.first_arrival >= MINUTE
    if not proved and offset >= -RESET:
        return Wait("it may be flushing a buffer")
    # A message takes a moment to arrive, so a clock that is an hour ahead measures just under an hour.
    seconds = -(-abs(offset) // SECOND)
    facts = DeviceClockWrong(device_name=device_name, offset_seconds=seconds if offset > 0 else -seconds)
    return Open(facts, since=run.first_arrival)


def event_time(claimed: int | None, arrival: int, clock_wrong: bool) -> int:
    """When an event counts as having happened. `clock_wrong` is for the device's clock or for ours."""
    if claimed is None or clock_wrong or arrival - claimed > RESET:
        return arrival
    return min(claimed, arrival)
