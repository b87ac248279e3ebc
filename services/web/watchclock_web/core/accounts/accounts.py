"""People, their passwords and their sessions, as kept in users.db."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, literal, select, update

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.files import lasting_secret
from watchclock_shared.time.clock import Ticker
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.vocabulary import ROLES, fold
from watchclock_web.schema import changes, former_users, sessions, users

from .badges import Badges, untie_all
from .database import UsersDatabase, digest
from .person import EVERYONE, PATROL_ROLES, Person, require_person
from .phones import Phones, cancel_codes, redate_phones, sign_out_phones_added_by_code

PEOPLE_ROLES = tuple(role for role in ROLES if role != "subscriber")
WRONG_PASSWORD = "That name and password do not match"
USED_LINK = "This link has been used, or is not ours. Sign in instead."
_WELCOME_KEY = "first-admin.key"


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
        self._welcome_key = data / _WELCOME_KEY
        self._now = now
        self.phones = Phones(self._database)
        self.badges = Badges(self._database)

    def people(self) -> list[Person]:
        everyone = EVERYONE.order_by(users.c.login)
        with self._database.read() as connection:
            return [Person(**row) for row in connection.execute(everyone).mappings()]

    def changes(self) -> list[Change]:
        """The latest hundred, newest first."""
        latest = select(changes.c.at, changes.c.author, changes.c.what).order_by(changes.c.number.desc())
        with self._database.read() as connection:
            return [Change(**row) for row in connection.execute(latest.limit(100)).mappings()]

    def password_hash(self, name: str) -> str | None:
        with self._database.read() as connection:
            return _password_hash(connection, name)

    def person_in_session(self, token: str) -> Person | None:
        owner = EVERYONE.join(sessions, sessions.c.login == users.c.login).where(
            sessions.c.token_hash == digest(token)
        )
        with self._database.read() as connection:
            row = connection.execute(owner).mappings().first()
        return Person(**row) if row else None

    def welcome_token(self) -> str | None:
        """For the link that creates the first admin. It is good only while there is nobody."""
        if self.people():
            return None
        return lasting_secret(self._welcome_key)[:32]

    def add(self, name: str, role: str, password_hash: str, author: str) -> None:
        """With `NO_PASSWORD` for a hash, they can sign in only on a phone that an admin adds."""
        name = _checked_name(name)
        with self._database.recording(author, f"added {name} as {_checked_role(role)}") as connection:
            _insert_person(connection, name, role, password_hash)
            _require_usable(connection, name)
        self._welcome_key.unlink(missing_ok=True)

    def add_first_admin(self, name: str, password_hash: str) -> None:
        """Refused once there is anybody, so that of two who use the link at once only one gets in."""
        name = _checked_name(name)
        with self._database.recording(name, f"added {name} as admin") as connection:
            if connection.scalar(select(func.count()).select_from(users)):
                raise Refusal(USED_LINK, 404)
            _insert_person(connection, name, "admin", password_hash)
        self._welcome_key.unlink(missing_ok=True)

    def rename(self, name: str, new_name: str, author: str) -> None:
        """Their id, password and sessions stay as they are."""
        new_name = _checked_name(new_name)
        login = fold(name)
        new_login = fold(new_name)
        with self._database.recording(author, f"renamed {name} to {new_name}") as connection:
            require_person(connection, name)
            if new_login != login:
                _require_free_name(connection, new_name)
            renamed = {"login": new_login, "name": new_name}
            connection.execute(update(users).where(users.c.login == login).values(renamed))
            connection.execute(update(sessions).where(sessions.c.login == login).values(login=new_login))

    def set_role(self, name: str, role: str, author: str) -> None:
        with self._database.recording(author, f"made {name} {_checked_role(role)}") as connection:
            require_person(connection, name)
            connection.execute(update(users).where(users.c.login == fold(name)).values(role=role))
            _require_usable(connection, name)

    def set_shared(self, name: str, is_shared: bool, author: str) -> None:
        """A shared login is nobody, so it gives up its badges and the phones that were added for it."""
        what = f"marked {name} as {'a shared login' if is_shared else 'one person'}"
        with self._database.recording(author, what) as connection:
            person = require_person(connection, name)
            connection.execute(update(users).where(users.c.id == person.id).values(is_shared=is_shared))
            _require_usable(connection, name)
            if is_shared:
                untie_all(connection, person)
                cancel_codes(connection, person)
                sign_out_phones_added_by_code(connection, person)

    def set_password(self, name: str, password_hash: str, author: str) -> None:
        with self._database.recording(author, f"set a new password for {name}") as connection:
            require_person(connection, name)
            _replace_password(connection, name, password_hash)

    def change_own_password(self, current: Credentials, password_hash: str) -> None:
        with self._database.recording(current.name, f"set a new password for {current.name}") as connection:
            _require_unchanged(connection, current)
            _replace_password(connection, current.name, password_hash)

    def remove(self, name: str, author: str) -> None:
        with self._database.recording(author, f"removed {name}") as connection:
            untie_all(connection, require_person(connection, name))
            leaver = select(users.c.id, users.c.name, literal(self._now())).where(users.c.login == fold(name))
            connection.execute(insert(former_users).from_select(["id", "name", "removed_at"], leaver))
            _end_sessions(connection, name)
            connection.execute(delete(users).where(users.c.login == fold(name)))

    def start_session(self, credentials: Credentials, phone: str | None = None) -> str:
        """The token for the browser's cookie. `phone` says what sort of phone that is, if it is one."""
        token = secrets.token_urlsafe(32)
        session = {"token_hash": digest(token), "login": fold(credentials.name), "started_at": self._now()}
        with self._database.writing() as connection:
            _require_unchanged(connection, credentials)
            connection.execute(insert(sessions).values(session | {"phone": phone}))
        return token

    def end_session(self, token: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(sessions).where(sessions.c.token_hash == digest(token)))

    def redate(self, correction: ClockCorrection) -> None:
        """Moves the times of changes and of phones, as the timer has moved those in its ledger."""
        recent = select(changes.c.number, changes.c.at).where(changes.c.at > correction.unchanged_until)
        with self._database.writing() as connection:
            for number, at in connection.execute(recent).all():
                connection.execute(
                    update(changes).where(changes.c.number == number).values(at=correction(at))
                )
            redate_phones(connection, correction)

    def close(self) -> None:
        self._database.close()


def _password_hash(connection: Connection, name: str) -> str | None:
    found: str | None = connection.scalar(select(users.c.password_hash).where(users.c.login == fold(name)))
    return found


def _require_free_name(connection: Connection, name: str) -> None:
    if _password_hash(connection, name) is not None:
        raise Refusal(f"There is already someone called {name}", 409)


def _require_usable(connection: Connection, name: str) -> None:
    """Of an account as it has just been changed."""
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
    person = {"login": fold(name), "name": name, "role": role, "password_hash": password_hash}
    connection.execute(insert(users).values(person))


def _replace_password(connection: Connection, name: str, password_hash: str) -> None:
    """Whoever knew the old one is signed out."""
    connection.execute(update(users).where(users.c.login == fold(name)).values(password_hash=password_hash))
    _end_sessions(connection, name)


def _end_sessions(connection: Connection, name: str) -> None:
    cancel_codes(connection, require_person(connection, name))
    connection.execute(delete(sessions).where(sessions.c.login == fold(name)))


def _checked_name(typed: str) -> str:
    name = typed.strip()
    if not (0 < len(name) <= 64 and name.isprintable()):
        raise Refusal("A name needs from 1 to 64 characters")
    return name


def _checked_role(role: str) -> str:
    if role not in PEOPLE_ROLES:
        raise Refusal(f"A role is one of {', '.join(PEOPLE_ROLES)}")
    return role
