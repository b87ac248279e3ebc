"""All four services on a computer whose clock can be wrong."""

import pytest

from tests.support.sites import device
from watchclock_shared.features.checkpoints.messages import AskCheckpoints, AskLapses
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import DAY, MINUTE, SECOND, parse_duration

QUIET_BOX = device(silent_after="900d")
YEAR = 365 * DAY


class Pc:
    """A world whose clock can be wrong, and which remembers the true time."""

    def __init__(self, world):
        self.world = world
        self.error = 0

    @property
    def true_time(self):
        return self.world.time.now - self.error

    def set_error(self, error):
        self.world.time.now += error - self.error
        self.error = error
        return self

    def reboot(self, off="10s", error=0):
        self.world.power_cut()
        self.world.time.now += parse_duration(off)
        self.set_error(error)
        self.world.power_on()
        return self.run("2s")

    def run(self, duration, beating=False):
        left = parse_duration(duration)
        self.world.idle_step = 8 * SECOND if left > 10 * MINUTE else 0
        while left > 0:
            self.world.run(min(left, 5 * SECOND) if beating else left)
            left -= 5 * SECOND if beating else left
            if beating:
                self.world.request(Heard("box"))
        self.world.idle_step = 0
        return self

    def visit(self, **fields):
        self.world.request(Heard("box", [Event("east", "input", **fields)], time=fields.get("time")))
        return self

    def alerts(self, rule):
        return [alert for alert in self.world.alerts() if alert.rule == rule]

    def standing(self):
        return [alert.rule for alert in self.world.alerts() if alert.status != "resolved"]

    def lapses(self):
        return self.world.everything(AskLapses())

    def verdicts(self):
        return [lapse.verdict for lapse in self.lapses()]

    def outages(self):
        report = self.world.ask(AskReport(0, self.true_time + 900 * DAY))
        return [outage.end - outage.start for outage in report.outages if outage.device is None]

    def point(self):
        return self.world.ask(AskCheckpoints()).items[0]

    def assert_all_clocks_right(self):
        for name, process in self.world.processes.items():
            assert process.host.clock.now() == near(self.true_time), name


def near(value, within=2 * SECOND):
    return pytest.approx(value, abs=within)
