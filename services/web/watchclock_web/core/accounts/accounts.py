"""People, their passwords and their sessions, as kept in users.db."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.files import lasting_secret
from watchclock_shared.text.language import later
from watchclock_shared.time.clock import Ticker
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.vocabulary import ROLES, fold

from .badges import Badges, untie_all
from .database import (
    PATROL_ROLES,
    Person,
    UsersDatabase,
    checked_name,
    digest,
    one_value,
    people_where,
    require_person,
    sign_out_where,
)
from .phones import Phones, add_session, cancel_codes, forget_pin

PEOPLE_ROLES = tuple(role for role in ROLES if role != "subscriber")
WRONG_PASSWORD = later("That name and password do not match")
USED_LINK = later("This link has been used, or is not ours. Sign in instead.")
WELCOME_KEY = "first-admin.key"
_TIMES = [
    ("changes", "at"),
    ("sessions", "started_at"),
    ("phone_codes", "made_at"),
    ("signed_out", "at"),
    ("site_phones", "added_at"),
    ("site_phones", "taken_at"),
]


@dataclass(frozen=True)
class Credentials:
    """A name, and the hash that a typed password was checked against.

    Checking is slow and happens outside any transaction. Whatever is then done on the strength of
    it is handed these, and is refused if the password was changed or the person removed meanwhile.
    """

    name: str
    password_hash: str = field(repr=False)


@dataclass(frozen=True)
class Change:
    at: int
    author: str
    what: str


class Accounts:
    """Everyone who can sign in. Every change is recorded with its author.

    Every method can block. Requests therefore never use this directly, but through `ThreadedAccounts`.
    """

    def __init__(self, data: Path, now: Ticker) -> None:
        self._database = UsersDatabase(data, now)
        self._welcome_key = data / WELCOME_KEY
        self._now = now
        self.phones = Phones(self._database)
        self.badges = Badges(self._database)

    def people(self) -> list[Person]:
        with self._database.read() as connection:
            return people_where(connection, "true")

    def changes(self) -> list[Change]:
        """The latest hundred, newest first."""
        latest = "SELECT at, author, what FROM changes ORDER BY number DESC LIMIT 100"
        with self._database.read() as connection:
            return [Change(*row) for row in connection.execute(latest)]

    def password_hash(self, name: str) -> str | None:
        with self._database.read() as connection:
            return _password_hash(connection, name)

    def person_in_session(self, token: str) -> Person | None:
        return self.person_with_session(digest(token))

    def person_with_session(self, its_digest: str) -> Person | None:
        is_its_owner = "login = (SELECT login FROM sessions WHERE token_hash = ?)"
        with self._database.read() as connection:
            return next(iter(people_where(connection, is_its_owner, its_digest)), None)

    def welcome_token(self) -> str | None:
        """The token in the link that creates the first admin. It is good only while there is nobody."""
        if self.people():
            return None
        return lasting_secret(self._welcome_key)[:32]

    def add(self, name: str, role: str, password_hash: str, author: str) -> None:
        """Adds a person.

        With `NO_PASSWORD` for a hash, they can sign in only on a phone that an admin adds.
        """
        name = checked_name(name)
        with self._database.recording(author, f"added {name} as {_checked_role(role)}") as connection:
            _insert_person(connection, name, role, password_hash)
            _require_usable(connection, name)
        self._welcome_key.unlink(missing_ok=True)

    def add_first_admin(self, name: str, password_hash: str) -> None:
        """Adds the first admin. It is refused once there is anybody, so only one use of the link gets in."""
        name = checked_name(name)
        with self._database.recording(name, f"added {name} as admin") as connection:
            if one_value(connection, "SELECT count(*) FROM users"):
                raise Refusal(USED_LINK, 404)
            _insert_person(connection, name, "admin", password_hash)
        self._welcome_key.unlink(missing_ok=True)

    def rename(self, name: str, new_name: str, author: str) -> None:
        """Renames a person. Their id, password and sessions stay as they are."""
        new_name = checked_name(new_name)
        login = fold(name)
        new_login = fold(new_name)
        with self._database.recording(author, f"renamed {name} to {new_name}") as connection:
            require_person(connection, name)
            if new_login != login:
                _require_free_name(connection, new_name)
            connection.execute(
                "UPDATE users SET login = ?, name = ? WHERE login = ?", (new_login, new_name, login)
            )
            connection.execute("UPDATE sessions SET login = ? WHERE login = ?", (new_login, login))

    def set_role(self, name: str, role: str, author: str) -> None:
        with self._database.recording(author, f"made {name} {_checked_role(role)}") as connection:
            require_person(connection, name)
            connection.execute("UPDATE users SET role = ? WHERE login = ?", (role, fold(name)))
            _require_usable(connection, name)

    def set_shared(self, name: str, is_shared: bool, author: str) -> None:
        """Makes a login shared, or one person's. A shared one gives up its badges, PIN and added phones."""
        what = f"marked {name} as {'a shared login' if is_shared else 'one person'}"
        with self._database.recording(author, what) as connection:
            person = require_person(connection, name)
            connection.execute("UPDATE users SET is_shared = ? WHERE id = ?", (is_shared, person.id))
            _require_usable(connection, name)
            if is_shared:
                untie_all(connection, person)
                cancel_codes(connection, person)
                forget_pin(connection, person)
                sign_out_where(connection, self._now(), "sessions", "login = ? AND by_code", fold(name))

    def set_language(self, person_id: str, language: str | None) -> None:
        """It is not among the recorded changes, since it grants nothing."""
        with self._database.writing() as connection:
            connection.execute("UPDATE users SET language = ? WHERE id = ?", (language, person_id))

    def set_password(self, name: str, password_hash: str, author: str) -> None:
        with self._database.recording(author, f"set a new password for {name}") as connection:
            require_person(connection, name)
            _replace_password(connection, name, password_hash, self._now())

    def change_own_password(self, current: Credentials, password_hash: str) -> None:
        with self._database.recording(current.name, f"set a new password for {current.name}") as connection:
            _require_unchanged(connection, current)
            _replace_password(connection, current.name, password_hash, self._now())

    def remove(self, name: str, author: str) -> None:
        with self._database.recording(author, f"removed {name}") as connection:
            person = require_person(connection, name)
            untie_all(connection, person)
            connection.execute(
                "INSERT INTO former_users VALUES (?, ?, ?)", (person.id, person.name, self._now())
            )
            forget_pin(connection, person)
            _end_sessions(connection, name, self._now())
            connection.execute("DELETE FROM users WHERE id = ?", (person.id,))

    def start_session(self, credentials: Credentials, phone: str | None = None) -> str:
        """The token for the browser's cookie. `phone` says what sort of phone that is, if it is one."""
        token = secrets.token_urlsafe(32)
        with self._database.writing() as connection:
            _require_unchanged(connection, credentials)
            add_session(connection, token, credentials.name, self._now(), phone, by_code=False)
        return token

    def end_session(self, token: str, *, handed_on: bool = False) -> None:
        """Unless another takes its place, the time is noted, to tell a finder's deeds from the guard's."""
        with self._database.writing() as connection:
            if handed_on:
                connection.execute("DELETE FROM sessions WHERE token_hash = ?", (digest(token),))
            else:
                sign_out_where(connection, self._now(), "sessions", "token_hash = ?", digest(token))

    def redate(self, correction: ClockCorrection) -> None:
        """Moves the times of changes and of phones, as the timer has moved those in its ledger."""
        with self._database.writing() as connection:
            connection.create_function("corrected", 1, correction)
            for table, time in _TIMES:
                move = f"UPDATE {table} SET {time} = corrected({time}) WHERE {time} > ?"
                connection.execute(move, (correction.unchanged_until,))

    def close(self) -> None:
        self._database.close()


def _password_hash(connection: Connection, name: str) -> str | None:
    found: str | None = one_value(connection, "SELECT password_hash FROM users WHERE login = ?", fold(name))
    return found


def _require_free_name(connection: Connection, name: str) -> None:
    if _password_hash(connection, name) is not None:
        raise Refusal(f"There is already someone called {name}", 409)


def _require_usable(connection: Connection, name: str) -> None:
    """Refuses a change that has left an account unfit for its role."""
    person = require_person(connection, name)
    if person.is_shared and person.role == "admin":
        raise Refusal("A shared login cannot be an admin, since its changes would be nobody's", 409)
    if person.has_password:
        return
    if person.is_shared:
        raise Refusal(f"A shared login needs a password; set one for {name} first", 409)
    if person.role not in PATROL_ROLES:
        raise Refusal(f"{name} needs a password to have the role {person.role}")


def _require_unchanged(connection: Connection, credentials: Credentials) -> None:
    if _password_hash(connection, credentials.name) != credentials.password_hash:
        raise Refusal(WRONG_PASSWORD, 401)


def _insert_person(connection: Connection, name: str, role: str, password_hash: str) -> None:
    _require_free_name(connection, name)
    insert = "INSERT INTO users (login, name, role, password_hash) VALUES (?, ?, ?, ?)"
    connection.execute(insert, (fold(name), name, role, password_hash))


def _replace_password(connection: Connection, name: str, password_hash: str, now: int) -> None:
    """Sets a password, and signs out whoever knew the old one."""
    connection.execute("UPDATE users SET password_hash = ? WHERE login = ?", (password_hash, fold(name)))
    _end_sessions(connection, name, now)


def _end_sessions(connection: Connection, name: str, now: int) -> None:
    cancel_codes(connection, require_person(connection, name))
    sign_out_where(connection, now, "sessions", "login = ?", fold(name))


def _checked_role(role: str) -> str:
    if role not in PEOPLE_ROLES:
        raise Refusal(f"A role is one of {', '.join(PEOPLE_ROLES)}")
    return role
