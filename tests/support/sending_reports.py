"""A site whose reports send themselves, and the mailbox that gets them."""

from datetime import UTC

import pytest

from tests.support.mailbox import Mailbox
from tests.support.sites import checkpoint, device, table
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import parse_time

BOX = device(silent_after="900d")
POINT = checkpoint(threshold="900d")


def at(text, offset="+08:00"):
    return parse_time(f"2026-{text}:00{offset}", UTC, 0)


@pytest.fixture
def mailbox(held):
    return held.enter_context(Mailbox())


@pytest.fixture
def report(mailbox):
    return lambda every="month", **keys: table("report", id="client", url=mailbox.url(), every=every, **keys)


@pytest.fixture
def begin(world):
    def begin(*parts, start="03-31T23:58", **options):
        it = world(BOX, POINT, *parts, start=at(start) if isinstance(start, str) else start, **options)
        it.idle_step = 9 * SECOND
        return it.run("1m")

    return begin


def off_until(it, moment, then="17m"):
    it.power_cut()
    it.time.move_to(at(moment) if isinstance(moment, str) else moment)
    it.power_on()
    it.run(then)
