"""A database that has been deleted is noticed, and can be brought back or given up."""

import pytest
from click.testing import CliRunner

from tests.support.accounts import add_person
from tests.support.sites import HEADER, device, target
from watchclock.main import watchclock
from watchclock_ingest.schema import SCHEMA as SPOOL
from watchclock_shared.errors import Refusal
from watchclock_shared.features.history.messages import AskEvents
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.storage.alchemy import Database
from watchclock_shared.storage.database import remove_database
from watchclock_timer.schema import SCHEMA as LEDGER
from watchclock_web.schema import SCHEMA as USERS

BOX = device(silent_after="1d")
SCHEMAS = {"ledger": LEDGER, "spool": SPOOL, "users": USERS}


@pytest.fixture
def it(world, tmp_path):
    for name in ("site.toml", LAST_GOOD):
        (tmp_path / name).write_text(HEADER + BOX)
    add_person(tmp_path, "Ann", "admin")
    return world(BOX, target())


@pytest.fixture
def cli(tmp_path):
    def run(*arguments):
        """What it printed, or its refusal."""
        places = ["--config", tmp_path / "site.toml", "--data", tmp_path]
        result = CliRunner().invoke(watchclock, [*map(str, (*arguments, *places))])
        return result.output + str(result.exception or "")

    return run


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_deleted_database_is_refused_until_it_is_given_up_on_purpose(it, cli, tmp_path, name):
    it.power_cut()
    path = tmp_path / f"{name}.db"
    remove_database(path)
    with pytest.raises(Refusal, match=f"{name}.db is missing.*watchclock afresh {name}"):
        Database(tmp_path, SCHEMAS[name])
    assert f"FAIL  {path} is missing" in cli("doctor")
    assert "is missing" in cli("backup", tmp_path / "copy.zip")
    assert "will start with an empty" in cli("afresh", name)
    Database(tmp_path, SCHEMAS[name]).close()
    assert "missing" not in cli("doctor")


def test_a_sound_ledger_is_given_up_only_by_force_and_the_new_one_works(it, cli, tmp_path):
    it.event("fall", "old")
    it.run("2s").power_cut()
    assert "pass --force" in cli("afresh", "ledger")
    assert "before-afresh" in cli("afresh", "ledger", "--force")
    assert next(tmp_path.glob("before-afresh-*/ledger.db"))
    it.power_on()
    it.run("2s").event("fire", "new")
    assert it.run("20s").titles()[-1] == "Fire or smoke: new"


def test_accounts_come_back_without_the_ledger_going_back(it, cli, tmp_path):
    cli("backup", tmp_path / "copy.zip")
    it.event("fall")
    it.run("2s").power_cut()
    remove_database(tmp_path / "users.db")
    assert "Restored" in cli("restore", "--only-users", tmp_path / "copy.zip")
    assert "Ann" in cli("user", "list")
    it.power_on()
    assert len(it.run("2s").alerts()) == 1


@pytest.mark.parametrize("name", ["ledger", "spool"])
def test_deleting_a_database_in_use_loses_no_event(it, tmp_path, caplog, name):
    if name == "spool":
        it.crash("timer")
    it.event("motion", "before")
    it.run("1s")
    remove_database(tmp_path / f"{name}.db")
    it.event("motion", "after")
    it.run("20s").power_cut()
    it.power_on()
    assert [event.source for event in it.run("3s").everything(AskEvents())] == ["after", "before"]
    assert f"{name}.db was deleted while in use" in caplog.text


def test_damaged_deliveries_are_only_a_warning(it, cli, tmp_path):
    it.power_cut()
    (tmp_path / "deliveries.db").write_bytes(b"damaged" * 1000)
    (line,) = [line for line in cli("doctor").splitlines() if "deliveries.db" in line]
    assert line.startswith("warn")
    assert "restore" not in line
