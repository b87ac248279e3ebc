"""A restore keeps what ingest accepted while the ledger was broken."""

from shutil import copy

import pytest

from tests.support.sites import HEADER, checkpoint, device
from tests.support.world import World
from watchclock.commands.backup import write_backup_file
from watchclock.commands.restore import restore_backup
from watchclock.options import Options
from watchclock_shared.features.history.messages import AskEvents
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.time.durations import DAY, SECOND

BOX = device(silent_after="1d") + checkpoint()  # a report lists outages only if it has a checkpoint


@pytest.fixture
def it(world, tmp_path):
    for name in ("site.toml", LAST_GOOD):
        (tmp_path / name).write_text(HEADER + BOX)
    return world(BOX)


def options(it):
    return Options(config=it.folder / "site.toml", data=it.folder, host="", web_port=0, ingest_port=0)


def accept(it, *sources, kind="motion"):
    for source in sources:
        stored = it.event(kind, source)
        it.run("1s")
        assert stored.result(0) is None


def back_up(it):
    write_backup_file(options(it), it.folder / "copy.zip", pictures=False)


def restore(it, times=1):
    it.power_cut()
    (it.folder / "ledger.db").write_bytes(b"damaged" * 1000)
    for _ in range(times):
        restore_backup(options(it), it.folder / "copy.zip", force=True)
    it.power_on()
    it.run("10s")


def sources(it):
    return [event.source for event in it.everything(AskEvents())][::-1]


def blind_seconds(it):
    outages = it.ask(AskReport(0, it.time.now + DAY)).outages
    return sum(outage.end - outage.start for outage in outages) / SECOND


def test_what_was_accepted_while_the_ledger_was_damaged_is_judged_and_is_not_blind(it):
    accept(it, "before")
    back_up(it)
    it.crash("timer")
    accepted = [f"door-{number}" for number in range(20)]
    accept(it, *accepted)
    accept(it, "stairs", kind="fall")
    restore(it)
    assert sources(it) == ["before", *accepted, "stairs"]
    assert [alert.subject for alert in it.alerts()] == ["box/stairs/fall"]
    assert blind_seconds(it) < 2


def test_what_is_in_both_spools_counts_once(it):
    it.crash("timer")
    accept(it, "both")
    back_up(it)
    accept(it, "live")
    restore(it)
    assert sources(it) == ["both", "live"]
    assert blind_seconds(it) < 2


@pytest.mark.parametrize("times", [1, 2])
def test_only_the_time_between_the_two_spools_is_blind(it, times):
    it.crash("timer")
    it.run("30s")
    accept(it, "in-backup")
    back_up(it)
    it.power_cut()
    it.power_on()
    it.run("1s")
    accept(it, "lost")
    it.run("60s").crash("timer")
    accept(it, "live")
    it.run("30s")
    restore(it, times)
    assert sources(it) == ["in-backup", "live"]
    assert 60 < blind_seconds(it) < 66


@pytest.mark.parametrize("spool", ["damaged", "another site's"])
def test_a_spool_that_cannot_be_trusted_is_set_aside(it, tmp_path, spool):
    it.crash("timer")
    accept(it, "in-backup")
    back_up(it)
    it.power_cut()
    if spool == "damaged":
        (tmp_path / "spool.db").write_bytes(b"damaged" * 1000)
    else:
        (tmp_path / "other").mkdir()
        with World(tmp_path / "other", BOX, seed=1) as other:
            other.crash("timer")
            accept(other, "elsewhere")
        for name in ("spool.db", "links.key"):
            copy(tmp_path / "other" / name, tmp_path)
    before = (tmp_path / "spool.db").read_bytes()
    restore(it)
    assert sources(it) == ["in-backup"]
    assert next(tmp_path.glob("before-restore-*/spool.db")).read_bytes() == before
