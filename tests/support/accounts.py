"""People for tests, and a hold on their database."""

import re
import sqlite3
from contextlib import closing, contextmanager

from werkzeug.security import generate_password_hash

from watchclock_web.core.accounts.accounts import Accounts

PASSWORD = "correct horse"
# A hash names its own method, so this one is checked in microseconds where a real one takes 0.1 s.
QUICK_HASH = generate_password_hash(PASSWORD, method="pbkdf2:sha256:1")


def add_person(data, name, role):
    """Through a connection of its own, as `watchclock user add` does."""
    data.mkdir(exist_ok=True)
    with closing(Accounts(data, lambda: 0)) as accounts:
        accounts.add(name, role, QUICK_HASH, "The tests")


@contextmanager
def write_lock(data):
    """Holds users.db as another process would in the middle of a change."""
    with closing(sqlite3.connect(data / "users.db", isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


def csrf_token(page):
    return re.search(r'(?:name="csrf_token" value|data-csrf)="([^"]+)"', page)[1]
