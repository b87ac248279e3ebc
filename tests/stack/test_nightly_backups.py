import os
from random import Random

import pytest

from tests.support.sites import HEADER, START, site
from watchclock.commands import doctor
from watchclock.options import Options
from watchclock.runtime.nightly import Nightly
from watchclock.simulation.rehearsal import VirtualTime, virtual_host
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.site.watch import CurrentSite
from watchclock_shared.storage.alchemy import Database
from watchclock_shared.time.durations import DAY, HOUR, SECOND
from watchclock_timer.schema import SCHEMA

YEAR = 365 * DAY
GOOD = {"2026-03-09", "2026-03-10", "2026-03-11"}


@pytest.fixture
def options(tmp_path):
    Database(tmp_path, SCHEMA).close()
    return Options(config=tmp_path / "site.toml", data=tmp_path, host="", web_port=0, ingest_port=0)


@pytest.fixture
def boot(options):
    def run(at, hours):
        """Switches on with the clock at that time, and gives the dates of the backups at switch-off."""
        time = VirtualTime(at)
        current = CurrentSite(site(header=HEADER + "keep_backups = 3\n"))
        host = virtual_host("timer", options.data, current, MemoryBroker().client(), time, Random(1))
        nightly = Nightly(options, host)
        for hour in range(1, hours + 1):
            time.move_to(at + hour * HOUR)
            nightly.tick()
        return {path.stem.removeprefix("nightly-") for path in options.data.glob("backups/*")}

    return run


def test_nightly_backups_rotate(boot):
    assert boot(START, 5 * 24) == {"2026-03-12", "2026-03-13", "2026-03-14"}


@pytest.mark.parametrize("error", [YEAR, -YEAR], ids=["ahead", "behind"])
def test_a_wrong_clock_displaces_no_good_backup_and_the_last_outlives_it(boot, error):
    assert boot(START, 50) == GOOD
    assert boot(START + error, 1) > GOOD
    after_ten_days = boot(START + error, 10 * 24)
    assert "2026-03-11" in after_ten_days
    assert len(after_ten_days - GOOD) == 3


def test_backups_dated_in_the_future_displace_no_new_one(boot):
    future = boot(START + YEAR, 50)
    assert boot(START, 50) - future == GOOD
    assert boot(START + 3 * DAY, 50) - future == {"2026-03-12", "2026-03-13", "2026-03-14"}


def test_days_that_come_round_again_are_backed_up_beside_the_first(boot):
    boot(START, 50)
    assert boot(START, 30) == GOOD | {"2026-03-10_2"}


def test_the_folder_is_bounded_whatever_the_clock_does(boot):
    random = Random(1)
    sizes = [len(boot(START + random.randrange(-400, 400) * DAY, 1)) for _ in range(30)]
    assert max(sizes) <= 4 * 3


def test_doctor_is_not_fooled_by_a_backup_from_the_future(boot, options, monkeypatch):
    def said():
        return next(each.text for each in doctor.examine(options) if "nightly" in each.text)

    monkeypatch.setattr(doctor, "wall_time", lambda: START + 3 * HOUR)
    (day,) = boot(START + YEAR, 1)
    written_at = (START + YEAR) / SECOND
    os.utime(options.data / f"backups/nightly-{day}.zip", (written_at, written_at))
    assert "no recent nightly backup" in said()
    boot(START, 1)
    assert said() == "The last nightly backup is 2 h old."
