"""Seven nightly backups take little more room than one, and a site is told when it gets none."""

import shutil
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from random import Random
from unittest import mock

import pytest

from tests.support.sites import HEADER, START, site
from watchclock.commands.restore import restore_backup
from watchclock.options import Options
from watchclock.runtime import nightly
from watchclock.simulation.rehearsal import VirtualTime, virtual_host
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.errors import Refusal
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.site.watch import CurrentSite
from watchclock_shared.storage.alchemy import Database
from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_timer.schema import SCHEMA


def sql(ledger, statement, *values):
    with closing(sqlite3.connect(ledger)) as connection, connection:
        return connection.execute(statement, values).fetchall()


class Site:
    """A ledger of 100 photographs, in which each day the oldest two make way for new ones."""

    def __init__(self, folder):
        self.data = folder / "data"
        self.data.mkdir()
        self.ledger, self.backups = self.data / "ledger.db", self.data / "backups"
        Database(self.data, SCHEMA).close()
        (self.data / LAST_GOOD).write_text(HEADER)
        self.options = Options(
            config=folder / "site.toml", data=self.data, host="", web_port=0, ingest_port=0
        )
        self.random, self.time = Random(1), VirtualTime(START)
        sql(self.ledger, "CREATE TABLE photographs (number INTEGER PRIMARY KEY, jpeg BLOB)")
        self.photograph(100)
        self.held = {}  # by the name of each backup
        self.start()

    def start(self):
        host = virtual_host(
            "timer", self.data, CurrentSite(site()), MemoryBroker().client(), self.time, Random()
        )
        self.nightly = nightly.Nightly(self.options, host)

    def photograph(self, count):
        for _ in range(count):
            sql(self.ledger, "INSERT INTO photographs (jpeg) VALUES (?)", self.random.randbytes(40_000))
        sql(
            self.ledger, "DELETE FROM photographs WHERE number <= (SELECT max(number) - 100 FROM photographs)"
        )

    def nights(self, count):
        for _ in range(count):
            self.photograph(2)
            self.time.move_to(self.time.now + DAY)
            self.nightly.tick()
            for path in self.files():
                self.held.setdefault(path.name, sql(self.ledger, "SELECT * FROM photographs"))
        return self

    def files(self):
        return sorted(self.backups.glob("*.zip"))

    def restored(self, file):
        folder = self.data.parent / f"restored-{self.random.random()}"
        restore_backup(replace(self.options, data=folder, config=folder / "site.toml"), file, force=False)
        return sql(folder / "ledger.db", "SELECT * FROM photographs")

    def all_restore(self):
        return all(self.restored(path) == self.held[path.name] for path in self.files())


@pytest.fixture
def it(tmp_path):
    return Site(tmp_path)


def test_seven_nights_take_little_more_room_than_one_and_each_restores(it, tmp_path):
    *older, newest = it.nights(10).files()
    assert len(older) == 6
    assert sum(path.stat().st_size for path in older) < 0.6 * newest.stat().st_size
    assert it.all_restore()
    (tmp_path / "stick").mkdir()
    assert it.restored(tmp_path / shutil.copy(newest, tmp_path / "stick")) == it.held[newest.name]


def test_an_older_one_needs_the_newest_under_any_name_and_no_other(it, tmp_path):
    oldest, middle, newest = it.nights(3).files()
    middle.unlink()
    renamed = newest.rename(it.backups / "keep-me.zip")
    assert it.restored(oldest) == it.held[oldest.name]
    renamed.unlink()
    with pytest.raises(Refusal, match=f"needs {newest.name} in the same folder"):
        it.restored(oldest)


def test_a_ledger_that_is_started_afresh_spoils_and_swells_no_earlier_backup(it):
    it.nights(4).photograph(100)
    assert sum(path.stat().st_size for path in it.nights(2).files()) < 2.5 * it.files()[-1].stat().st_size
    assert it.all_restore()
    assert len(it.nights(6).files()) == 7
    assert it.all_restore()


@pytest.mark.parametrize("fails_at", range(1, 5))
def test_a_power_cut_while_they_are_thinned_loses_none(it, fails_at):
    it.nights(4)
    written = []

    def cut(*arguments, write=zipfile.ZipFile.writestr, **options):
        written.append(arguments[1])
        if written.count("ledger.json") == fails_at:
            raise OSError("No power")
        write(*arguments, **options)

    with mock.patch.object(zipfile.ZipFile, "writestr", cut):
        it.nights(1)
    assert it.all_restore()
    assert it.nights(1).all_restore()


def test_whole_backups_from_an_earlier_release_are_thinned_even_when_no_new_one_fits(it):
    with mock.patch.object(nightly, "thin", create=True):
        it.nights(5)
    it.start()
    before = sum(path.stat().st_size for path in it.files())
    with mock.patch.object(nightly, "has_room_for_backup", return_value=False):
        it.nights(1)
    assert sum(path.stat().st_size for path in it.files()) < before / 3
    assert it.all_restore()


class TestTheAlert:
    @pytest.fixture
    def night(self, story, tmp_path):
        night = story()
        (tmp_path / LAST_GOOD).write_text(HEADER)
        options = Options(config=tmp_path / "site.toml", data=tmp_path, host="", web_port=0, ingest_port=0)
        host = virtual_host("timer", tmp_path, night.current, MemoryBroker().client(), night.time, Random())
        backups = nightly.Nightly(options, host)
        night.timer._backups = backups.status

        def run(duration):
            for moment in range(night.time.now, night.time.now + duration, 10 * MINUTE):
                night.pulse(moment + 10 * MINUTE)
                backups.tick()
            night.pulse(night.time.now + MINUTE)
            return [(each.detail, each.reason) for each in night.alerts() if each.rule == "backup_overdue"]

        night.run = run
        return night

    def test_it_opens_after_two_days_with_the_cause_and_ends_with_a_backup(self, night):
        assert night.run(HOUR) == []
        with mock.patch.object(nightly, "has_room_for_backup", return_value=False):
            assert night.run(46 * HOUR) == []
            ((detail, reason),) = night.run(2 * HOUR)
        assert ("not enough room" in detail, reason) == (True, None)
        assert night.run(HOUR) == [(detail, "corrected")]

    def test_a_computer_that_was_off_gets_time_to_make_one(self, night):
        night.run(HOUR)
        night.time.sleep(5 * DAY)
        assert night.run(HOUR) == []

    def test_a_site_that_keeps_none_hears_nothing(self, night):
        assert night.edit(header=HEADER + "keep_backups = 0\n").run(3 * DAY) == []


@pytest.mark.parametrize("misdated_is_deleted", [False, True])
def test_a_night_under_a_clock_that_is_ahead_neither_rests_on_the_others_nor_bears_them(
    it, misdated_is_deleted
):
    right_time = it.nights(4).time.now
    it.time.move_to(right_time + 365 * DAY)
    misdated = it.nights(1).files()[-1]
    it.time = VirtualTime(right_time)
    it.start()
    if misdated_is_deleted:
        misdated.unlink()
    else:
        it.nights(10)
        assert it.restored(misdated.rename(it.data / "copy.zip")) == it.held[misdated.name]
    assert it.all_restore()


def test_each_that_is_kept_restores_whatever_the_clock_does(it):
    for days in (0, 200, 100, 150, 50, -100, -200, 3):
        it.time = VirtualTime(START + (300 + days) * DAY)
        it.start()
        it.nights(5)
    assert len(it.files()) <= 4 * 7
    assert it.all_restore()
