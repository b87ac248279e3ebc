"""What was done under a wrong clock, to a lapse or an alert from before it, is put right too."""

import pytest

from tests.support.pc import QUIET_BOX, Pc, near
from tests.support.sites import checkpoint
from watchclock_shared.features.checkpoints.messages import ExcuseLapse, TakeBackExcuse
from watchclock_shared.time.durations import HOUR, MINUTE


@pytest.fixture
def it(world):
    """Its one lapse, and the alert for it, ended ten minutes ago."""
    return Pc(world(QUIET_BOX, checkpoint(threshold="20m")).run("1s")).run("30m").visit().run("10m")


def test_an_excuse_and_its_taking_back_are_moved(it):
    # With a larger error the correction would reach back to the lapse, and work it out again anyway.
    it.reboot(error=5 * MINUTE).world.do(ExcuseLapse, it.lapses()[0].id, "Flood")
    excused_at = it.true_time
    it.run("20s").world.do(TakeBackExcuse, it.lapses()[0].id)
    taken_back_at = it.true_time
    (excuse,) = it.run("10s").set_error(0).run("5s").lapses()[0].excuses
    assert excuse.at == near(excused_at)
    assert excuse.taken_back_at == near(taken_back_at)


def test_a_withdrawal_is_moved_but_not_the_time_that_the_device_gave(it):
    happened = it.true_time - 25 * MINUTE
    arrived = it.reboot(error=8 * HOUR).true_time
    alert = it.visit(time=happened).run("10s").set_error(0).run("5s").alerts("patrol")[0]
    assert alert.withdrawn_at == near(arrived)
    assert alert.withdrawn_by.received_at == near(arrived)
    assert alert.withdrawn_by.at == alert.withdrawn_by.device_time == happened


def test_an_alert_that_the_correction_withdraws_is_dated_by_it(it):
    it.reboot(error=8 * HOUR).run("30s").set_error(0).run("1s")
    (alert,) = it.run("1s").alerts("system_off")
    assert alert.withdrawn_at == near(it.true_time, within=3000)
    assert alert.withdrawn_by is None
