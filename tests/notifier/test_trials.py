"""What a test push leaves in its target's status."""

import pytest

from tests.support.sites import HEADER, device, site, target
from watchclock_notifier.rules.health import after_delivery, after_failed_extra
from watchclock_shared.features.alerts.messages import SendTestPush

BOX = device(silent_after="30d")


def status(it):
    return it.run("6s")["web"].notifier.targets[0]


@pytest.fixture
def failed(world):
    it = world(BOX, target(), header=HEADER + 'deadman = "http://127.0.0.1:9/ping"\n')
    it.receiver = lambda *_: "refuse"
    it.ask(SendTestPush("phone", "someone"), "notifier")
    it.receiver = lambda *_: "ok"
    return it


def test_a_failed_test_shows_until_one_succeeds(failed):
    assert status(failed).error.startswith("its last test failed")
    failed.ask(SendTestPush("phone", "someone"), "notifier")
    assert status(failed).error is None
    assert status(failed).delivered_at


def test_a_new_url_is_neither_failing_nor_proven(failed):
    failed.current.site = site(BOX, target(url="json://127.0.0.1:10"))
    assert status(failed).error is None
    assert status(failed).delivered_at is None


def test_a_failed_test_does_not_stop_the_deadman(failed):
    before = len(failed.run("2s").pings)
    assert len(failed.run("61s").pings) > before


def test_a_test_that_hung_does_not_undo_a_later_delivery():
    assert after_failed_extra(after_delivery(20), "no answer", started_at=10, now=40).error is None
