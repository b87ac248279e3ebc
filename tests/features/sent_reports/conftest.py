"""A site whose reports send themselves, and the mailbox that gets them."""

import pytest

from tests.support.mailbox import Mailbox
from tests.support.sending_reports import BOX, POINT, at
from tests.support.sites import table
from watchclock_shared.time.durations import SECOND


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
