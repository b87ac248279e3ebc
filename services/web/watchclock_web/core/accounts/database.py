"""What all of users.db's stores share: opening it, recording each change, a person, and passwords."""

import fcntl
import hashlib
import os
import re
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from werkzeug.security import check_password_hash, generate_password_hash

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.database import PlainDatabase, explain
from watchclock_shared.text.language import later
from watchclock_shared.time.clock import Ticker
from watchclock_shared.time.durations import DAY
from watchclock_shared.vocabulary import Role, fold, outranks
from watchclock_web.schema import SCHEMA

NO_PASSWORD = ""
"""In place of a password's hash. Nothing that can be typed matches it."""
PATROL_ROLES = ("guard", "supervisor")
_SIGN_OUTS_KEPT_FOR = 400 * DAY  # a lost phone may turn up long afterwards, with what its finder did


class UsersDatabase:
    """Opens users.db and records changes to it.

    Two processes may, so each check is inside its transaction.
    """

    def __init__(self, data: Path, now: Ticker) -> None:
        self.now = now
        self._database = _open_database(data)
        self._one_writer = threading.Lock()  # the database has one connection for writing

    def read(self) -> AbstractContextManager[Connection]:
        return self._database.reader()

    def close(self) -> None:
        with self._one_writer:
            self._database.close()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        try:
            with self._one_writer, self._database.write() as connection:
                yield connection
        except sqlite3.Error as error:
            raise Refusal(explain(error, SCHEMA.filename), 503) from None

    @contextmanager
    def recording(self, author: str, what: str) -> Iterator[Connection]:
        """One transaction that records who did what, and is undone if it takes away the last admin."""
        count_admins = "SELECT count(*) FROM users WHERE role = 'admin'"
        with self.writing() as connection:
            had_admin = one_value(connection, count_admins)
            yield connection
            if had_admin and not one_value(connection, count_admins):
                raise Refusal("That would leave no admin; make someone else an admin first", 409)
            record_change(connection, self.now(), author, what)


def digest(token: str) -> str:
    """The digest that is stored in place of a token or a code, so that a backup signs nobody in."""
    return hashlib.sha256(token.encode()).hexdigest()


def _open_database(data: Path) -> PlainDatabase:
    """One process at a time, since opening may create or upgrade the file.

    Of two that did so together, one could replace the file that the other had just made, or keep an
    already upgraded file as the copy from before the upgrade. The lock is on the folder because a
    lock file made by `sudo watchclock user` would belong to root, and shut the web service out.
    """
    folder = os.open(data, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        return PlainDatabase(data, SCHEMA)
    finally:
        os.close(folder)


@dataclass(frozen=True)
class Person:
    id: str  # it outlasts their name and their account, and is never given to anyone else
    name: str
    role: Role
    is_shared: bool
    has_password: bool
    has_pin: bool
    language: str | None  # if they have chosen one

    @property
    def author_id(self) -> str:
        return f"person:{self.id}"

    @property
    def can_have_phone(self) -> bool:
        return outranks(self.role, "guard") and not self.is_shared


def people_where(connection: Connection, condition: str, *values: object) -> list[Person]:
    """Those who meet a condition in SQL, in order of name."""
    columns = "id, name, role, is_shared, password_hash, id IN (SELECT person FROM pins), language"
    rows = connection.execute(f"SELECT {columns} FROM users WHERE {condition} ORDER BY login", values)
    return [
        Person(id, name, role, bool(shared), hashed != NO_PASSWORD, bool(has_pin), language)
        for id, name, role, shared, hashed, has_pin, language in rows
    ]


def require_person(connection: Connection, name: str) -> Person:
    for person in people_where(connection, "login = ?", fold(name)):
        return person
    raise Refusal(f"There is nobody called {name}", 404)


def one_value(connection: Connection, query: str, *values: object) -> Any:
    """The first column of the first row, or None if there is no row."""
    rows = connection.execute(query, values).fetchall()
    return rows[0][0] if rows else None


def record_change(connection: Connection, at: int, author: str, what: str) -> None:
    connection.execute("INSERT INTO changes (at, author, what) VALUES (?, ?, ?)", (at, author, what))


def sign_out_where(connection: Connection, now: int, table: str, condition: str, *values: object) -> int:
    """Ends the `sessions` or `site_phones` that meet a condition in SQL, notes when, and says how many."""
    connection.execute("DELETE FROM signed_out WHERE at < ?", (now - _SIGN_OUTS_KEPT_FOR,))
    note = f"INSERT OR IGNORE INTO signed_out SELECT token_hash, ? FROM {table} WHERE {condition}"
    connection.execute(note, (now, *values))
    return connection.execute(f"DELETE FROM {table} WHERE {condition}", values).rowcount


def checked_name(typed: str) -> str:
    name = typed.strip()
    if not (0 < len(name) <= 64 and name.isprintable()):
        raise Refusal(later("A name needs from 1 to 64 characters"))
    return name


def check_pin(pin: str) -> None:
    if not re.fullmatch("[0-9]{4,8}", pin):
        raise Refusal("A PIN is from 4 to 8 digits")


def hash_pin(pin: str) -> str:
    check_pin(pin)
    return generate_password_hash(pin)


def hash_password(password: str) -> str:
    if not 8 <= len(password) <= 256:
        raise Refusal(later("A password needs from 8 to 256 characters"))
    return generate_password_hash(password)


def password_matches(password_hash: str | None, password: str) -> bool:
    """Whether a password is right.

    With no hash it fails just as slowly, so that its speed does not show which names exist.
    """
    return check_password_hash(password_hash or _hash_that_nothing_matches(), password)


@cache
def _hash_that_nothing_matches() -> str:
    return generate_password_hash(secrets.token_hex())
