"""People's ids: how they are kept, and how commands carry them."""

import hashlib
import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command
from click.testing import CliRunner
from sqlalchemy import create_engine

from tests.support.accounts import QUICK_HASH, add_person
from tests.support.sites import device, table, target, token
from watchclock.commands.user import user
from watchclock_shared.errors import Refusal
from watchclock_shared.storage.database import alembic_config
from watchclock_web.core.accounts.accounts import Accounts, Credentials
from watchclock_web.schema import SCHEMA


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def open_accounts(data):
    return closing(Accounts(data, lambda: 7))


def ids_by_name(data):
    with open_accounts(data) as accounts:
        return {person.name: person.id for person in accounts.people()}


@pytest.fixture
def first_release(tmp_path):
    """A users.db from before there were ids, with two people, and a session whose token is "cookie"."""
    path = tmp_path / "users.db"
    engine = create_engine(f"sqlite:///{path}")
    with engine.begin() as connection:
        command.upgrade(alembic_config(SCHEMA, connection), "0001")
    engine.dispose()
    sql(path, "PRAGMA journal_mode=WAL")
    sql(path, "INSERT INTO users VALUES ('ada', 'Ada', 'admin', ?)", QUICK_HASH)
    sql(path, "INSERT INTO users VALUES ('bob', 'Bob', 'guard', ?)", QUICK_HASH)
    sql(path, "INSERT INTO sessions VALUES (?, 'bob', 1)", hashlib.sha256(b"cookie").hexdigest())
    sql(path, "INSERT INTO changes VALUES (1, 1, 'Ada', 'added Bob as guard')")
    return path


def test_an_upgrade_keeps_people_passwords_sessions_and_changes(first_release, website):
    site = website()
    assert site.signed_in("Ada").get("/people").status_code == 200
    with open_accounts(site.data) as accounts:
        assert {person.name: person.role for person in accounts.people()} == {"Ada": "admin", "Bob": "guard"}
        assert len({person.id for person in accounts.people()}) == 2
        assert accounts.person_in_session("cookie").name == "Bob"
        assert [change.what for change in accounts.changes()] == ["added Bob as guard"]


def test_an_upgraded_database_is_laid_out_like_a_new_one(first_release, tmp_path):
    add_person(tmp_path / "new", "Cy", "guard")
    add_person(tmp_path, "Cy", "guard")
    layout = "SELECT name, sql FROM sqlite_master WHERE tbl_name != 'alembic_version' ORDER BY name"
    upgraded, new = (str(sql(path, layout)) for path in (first_release, tmp_path / "new/users.db"))
    assert re.findall(r"\w+|[()]", re.sub(r"\\[nt]", " ", upgraded)) == re.findall(r"\w+|[()]", new)


def test_someone_added_by_the_release_before_still_gets_an_id(first_release, tmp_path):
    ids_by_name(tmp_path)
    sql(first_release, "INSERT INTO users (login, name, role, password_hash) VALUES ('c', 'C', 'guard', 'x')")
    assert len(ids_by_name(tmp_path)["C"]) == 24


def test_several_who_open_an_old_database_at_once_upgrade_it_once(first_release, tmp_path):
    together = threading.Barrier(4)

    def open_with_the_others(_):
        together.wait()
        return ids_by_name(tmp_path)

    with ThreadPoolExecutor(4) as threads:
        seen = list(threads.map(open_with_the_others, range(4)))
    assert seen == [ids_by_name(tmp_path)] * 4
    [copy] = tmp_path.glob("users.db.before-????")
    assert sql(copy, "SELECT * FROM alembic_version") == [("0001",)]


def test_renaming_keeps_the_id_the_password_and_the_sessions(tmp_path):
    add_person(tmp_path, "Ada", "guard")
    before = ids_by_name(tmp_path)["Ada"]
    with open_accounts(tmp_path) as accounts:
        session = accounts.start_session(Credentials("Ada", QUICK_HASH))
        renamed = CliRunner().invoke(user, ["rename", "ada", "Ada King", "--data", str(tmp_path)])
        assert renamed.output == "ada is now called Ada King.\n"
        assert ids_by_name(tmp_path) == {"Ada King": before}
        assert accounts.password_hash("ada king") == QUICK_HASH
        add_person(tmp_path, "Ada", "admin")
        assert accounts.person_in_session(session).id == before


def test_a_new_name_may_differ_only_in_case_but_may_not_be_someone_elses(tmp_path):
    add_person(tmp_path, "ada", "guard")
    add_person(tmp_path, "Bob", "guard")
    with open_accounts(tmp_path) as accounts:
        accounts.rename("ada", "Ada", "The tests")
        with pytest.raises(Refusal, match="already someone called BOB"):
            accounts.rename("Ada", "BOB", "The tests")
    assert list(ids_by_name(tmp_path)) == ["Ada", "Bob"]


def test_a_removed_persons_id_stays_theirs(tmp_path):
    add_person(tmp_path, "Ada", "guard")
    first = ids_by_name(tmp_path)["Ada"]
    with open_accounts(tmp_path) as accounts:
        accounts.remove("ada", "The tests")
    add_person(tmp_path, "Ada", "guard")
    assert ids_by_name(tmp_path)["Ada"] != first
    assert sql(tmp_path / "users.db", "SELECT id, name, removed_at FROM former_users") == [(first, "Ada", 7)]


def test_a_database_that_starts_afresh_gives_out_other_ids(tmp_path):
    add_person(tmp_path / "lost", "Ada", "guard")
    add_person(tmp_path / "afresh", "Ada", "guard")
    assert ids_by_name(tmp_path / "lost") != ids_by_name(tmp_path / "afresh")


def test_a_command_carries_its_authors_id(website):
    key = table("key", id="desk", name="Front desk", role="guard", token=token("desk"))
    site = website(device(), target(), key).add_people("guard")
    alert = site.raise_alarm("gate")
    guard = site.signed_in("guard")
    csrf_header = {"X-CSRFToken": guard.csrf_token()}
    guard.post(f"/api/v1/alerts/{alert}/notes", json={"note": "A"}, headers=csrf_header)
    site.api(f"alerts/{alert}/notes", "POST", "desk", json={"note": "B"})
    site.visitor().post(site.ack_link(alert))

    assert [each.author for each in site.commands] == ["guard", "Front desk", "phone (by link)"]
    person = ids_by_name(site.data)["guard"]
    assert [each.author_id for each in site.commands] == [f"person:{person}", "key:desk", "target:phone"]
