"""A site for reports that send themselves, and moving its clock."""

from datetime import UTC

from tests.support.sites import checkpoint, device
from watchclock_shared.time.instants import parse_time

BOX = device(silent_after="900d")
POINT = checkpoint(threshold="900d")


def at(text, offset="+08:00"):
    return parse_time(f"2026-{text}:00{offset}", UTC, 0)


def off_until(it, moment, then="17m"):
    it.power_cut()
    it.time.move_to(at(moment) if isinstance(moment, str) else moment)
    it.power_on()
    it.run(then)
