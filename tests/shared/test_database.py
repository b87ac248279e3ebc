import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib import import_module

import pytest
from alembic import command
from sqlalchemy import create_engine

from watchclock_notifier.schema import SCHEMA as DELIVERIES
from watchclock_shared.errors import Refusal
from watchclock_shared.storage.alchemy import Database
from watchclock_shared.storage.database import alembic_config, remove_database
from watchclock_shared.vocabulary import SERVICES
from watchclock_timer.engine.ledger.ledger import is_storage_failure
from watchclock_web.schema import SCHEMA


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("service", SERVICES)
def test_the_migrations_build_what_a_new_database_has(service, tmp_path):
    schema = import_module(f"watchclock_{service}.schema").SCHEMA
    Database(tmp_path, schema).close()
    with create_engine(f"sqlite:///{tmp_path}/migrated.db").begin() as connection:
        command.upgrade(alembic_config(schema, connection), "head")
    layout = "SELECT name, sql FROM sqlite_master WHERE tbl_name != 'alembic_version' ORDER BY name"
    # SQLite writes an added column into the table's text with spacing of its own.
    migrated, new = (
        [(name, (text or "").split()) for name, text in sql(tmp_path / file, layout)]
        for file in ("migrated.db", schema.filename)
    )
    assert migrated == new


def test_commits_are_durable_and_the_file_is_private(tmp_path):
    database = Database(tmp_path, SCHEMA)
    with database.write() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
    assert database.path.stat().st_mode & 0o777 == 0o600


@pytest.fixture
def next_release(tmp_path):
    Database(tmp_path, SCHEMA).close()
    sql(tmp_path / "users.db", "INSERT INTO users VALUES ('a', 'A', 'admin', 'x', 'id', 0, NULL)")

    def with_migration(*statements):
        shutil.copytree(SCHEMA.migrations, tmp_path / "next")
        steps = "".join(f"    op.execute({each!r})\n" for each in statements)
        header = f"from alembic import op\nrevision, down_revision = '9999', {SCHEMA.versions[-1]!r}\n"
        (tmp_path / "next/9999_next.py").write_text(f"{header}def upgrade():\n{steps}")
        return replace(SCHEMA, migrations=tmp_path / "next")

    return with_migration


def test_an_upgrade_keeps_a_copy_and_an_older_release_then_refuses_the_file(tmp_path, next_release):
    Database(tmp_path, next_release("ALTER TABLE users ADD phone")).close()
    assert sql(tmp_path / "users.db", "SELECT name, phone FROM users") == [("A", None)]
    assert sql(tmp_path / "users.db.before-9999", "SELECT * FROM users") == [
        ("a", "A", "admin", "x", "id", 0, None)
    ]
    with pytest.raises(Refusal, match="from a newer Watchclock"):
        Database(tmp_path, SCHEMA)


def test_an_upgrade_that_fails_changes_nothing(tmp_path, next_release):
    with pytest.raises(Refusal, match="no such table"):
        Database(tmp_path, next_release("DROP TABLE users", "DROP TABLE absent"))
    assert sql(tmp_path / "users.db", "SELECT name FROM users") == [("A",)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda good: b"x" * len(good),
        lambda good: good[:6000],
        lambda good: good[:4096] + b"x" * 4096 + good[8192:],
    ],
)
def test_a_damaged_file_is_reported_and_never_replaced(tmp_path, damage):
    Database(tmp_path, SCHEMA).close()
    path = tmp_path / "users.db"
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(Refusal, match=r"users\.db is damaged .*watchclock restore"):
        Database(tmp_path, SCHEMA)
    assert path.read_bytes() == damaged


def add_user(database, name):
    with database.write() as connection:
        connection.exec_driver_sql(
            "INSERT INTO users VALUES (?, ?, 'admin', 'x', ?, 0, NULL)", (name, name, name)
        )


@pytest.mark.parametrize("pattern", ["users.db", "users.db-wal", "users.db*"])
@pytest.mark.parametrize("next_use", ["write", "read", "close"])
def test_a_file_that_is_deleted_while_open_is_put_back_whole(tmp_path, pattern, next_use):
    database = Database(tmp_path, SCHEMA)
    add_user(database, "before")
    for path in tmp_path.glob(pattern):
        path.unlink()
    expected = {("before",)}
    if next_use == "write":
        add_user(database, "after")
        expected.add(("after",))
    elif next_use == "read":
        database.read().close()
    else:
        database.close()
    # A copy is what a power cut would leave. This process could still see the deleted log.
    shutil.copytree(tmp_path, tmp_path / "left", ignore=shutil.ignore_patterns("left", "*-shm"))
    assert set(sql(tmp_path / "left/users.db", "SELECT name FROM users")) == expected


def test_writes_fail_for_as_long_as_a_deleted_file_cannot_be_put_back(tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    database = Database(data, SCHEMA)
    add_user(database, "before")
    shutil.rmtree(data)
    with pytest.raises(sqlite3.Error, match="deleted while in use") as failure:
        add_user(database, "refused")
    assert is_storage_failure(failure.value)
    data.mkdir()
    add_user(database, "after")
    assert set(sql(data / "users.db", "SELECT name FROM users")) == {("before",), ("after",)}


def test_a_file_that_takes_the_place_of_an_open_one_is_left_alone(tmp_path):
    database = Database(tmp_path, SCHEMA)
    (tmp_path / "other").write_bytes(b"someone's own")
    (tmp_path / "other").replace(database.path)
    with pytest.raises(sqlite3.Error, match="replaced while in use"):
        add_user(database, "refused")
    database.close()
    assert database.path.read_bytes() == b"someone's own"


def test_deliveries_may_always_be_deleted(tmp_path):
    database = Database(tmp_path, DELIVERIES)
    remove_database(database.path)
    database.close()
    assert not database.path.exists()
    Database(tmp_path, DELIVERIES).close()
    assert database.path.exists()
