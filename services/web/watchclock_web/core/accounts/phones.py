"""Phones, and the codes that add one. A phone is a person's, or the site's and taken with a PIN."""

import secrets
from dataclasses import dataclass
from sqlite3 import Connection

from watchclock_shared.errors import Refusal
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold

from .database import (
    Person,
    UsersDatabase,
    checked_name,
    digest,
    one_value,
    people_where,
    record_change,
    require_person,
    sign_out_where,
)

CODE_LASTS = 10 * MINUTE
DEAD_CODE = later("This code has been used, or is too old. Ask an admin to show you a new one.")
_FOR_THE_SITE = "site:"


@dataclass(frozen=True)
class Phone:
    """A person's phone. It is a session like any other, so whatever ends their sessions signs it out too."""

    id: str  # the digest of its session's token, which signs nobody in
    person_id: str
    kind: str
    signed_in_at: int
    by_code: bool


@dataclass(frozen=True)
class SitePhone:
    """A phone that passes from guard to guard. Its token never changes, whoever has it."""

    id: str  # the digest of that token
    name: str
    added_at: int
    turn: int
    holder: Person | None
    taken_at: int

    @property
    def author_id(self) -> str:
        """What is done on it by nobody in particular is under this."""
        return f"phone:{fold(self.name)}"


@dataclass(frozen=True)
class Code:
    person: Person | None  # None if it adds a phone to the site
    name: str  # the person's, or the one that the site's phone will have
    is_good: bool


class Phones:
    """Every phone that is signed in."""

    def __init__(self, database: UsersDatabase) -> None:
        self._database = database

    def of_people(self) -> list[Phone]:
        """The newest first. A tablet on a shared login is a wall screen, and nobody's phone."""
        query = (
            "SELECT token_hash, id, phone, started_at, by_code FROM sessions JOIN users USING (login)"
            " WHERE phone IS NOT NULL AND NOT is_shared ORDER BY started_at DESC"
        )
        with self._database.read() as connection:
            return [Phone(*row) for row in connection.execute(query)]

    def of_site(self) -> list[SitePhone]:
        with self._database.read() as connection:
            return _site_phones(connection, "true")

    def site_phone(self, token: str) -> SitePhone | None:
        with self._database.read() as connection:
            return next(iter(_site_phones(connection, "token_hash = ?", digest(token))), None)

    def signed_out_at(self, phone_id: str) -> int | None:
        with self._database.read() as connection:
            at: int | None = one_value(connection, "SELECT at FROM signed_out WHERE token_hash = ?", phone_id)
            return at

    def make_code(self, name: str, author: str) -> str:
        """Makes a one-time code that adds a phone for that person."""
        with self._database.recording(author, f"showed a code to add a phone for {name}") as connection:
            person = require_person(connection, name)
            _require_fit_for_a_phone(person)
            return self._new_code(connection, person.id)

    def make_site_code(self, typed: str, author: str) -> str:
        """Makes a one-time code that adds a phone to the site, under that name."""
        name = checked_name(typed)
        with self._database.recording(author, f"showed a code to add the site's phone {name}") as connection:
            if _is_taken(connection, name):
                raise Refusal(f"The site already has a phone called {name}; choose another name", 409)
            return self._new_code(connection, _FOR_THE_SITE + name)

    def look_up(self, code: str) -> Code | None:
        with self._database.read() as connection:
            return self._look_up(connection, code)

    def use_code(self, code: str, kind: str) -> str:
        """The phone's new token. Every other code that was shown for the same purpose ends with it."""
        token = secrets.token_urlsafe(32)
        now = self._database.now()
        with self._database.writing() as connection:
            found = self._look_up(connection, code)
            if found is None or not found.is_good:
                raise Refusal(DEAD_CODE, 410)
            alike = "person = (SELECT person FROM phone_codes WHERE code_hash = ?)"
            connection.execute(f"UPDATE phone_codes SET is_used = true WHERE {alike}", (digest(code),))
            if found.person:
                add_session(connection, token, found.name, now, kind, by_code=True)
            else:
                insert = "INSERT INTO site_phones VALUES (?, ?, ?, 0, NULL, ?)"
                connection.execute(insert, (digest(token), found.name, now, now))
            record_change(connection, now, found.name, f"added a phone: {kind}")
        return token

    def sign_out(self, name: str, phone_id: str, author: str) -> None:
        theirs = ("token_hash = ? AND login = ?", phone_id, fold(name))
        with self._database.recording(author, f"signed out a phone of {name}") as connection:
            if not sign_out_where(connection, self._database.now(), "sessions", *theirs):
                raise Refusal("That phone is already signed out", 404)

    def sign_out_site_phone(self, phone: SitePhone, author: str) -> None:
        with self._database.recording(author, f"signed out the site's phone {phone.name}") as connection:
            sign_out_where(connection, self._database.now(), "site_phones", "token_hash = ?", phone.id)

    def hand_to(self, phone: SitePhone, person: Person | None, turn: int) -> None:
        """Notes who has the site's phone, unless word of a later turn has overtaken this on a slow link."""
        change = (
            "UPDATE site_phones SET holder = ?, turn = ?, taken_at = ? WHERE token_hash = ? AND turn <= ?"
        )
        with self._database.writing() as connection:
            connection.execute(change, (person and person.id, turn, self._database.now(), phone.id, turn))

    def pin_hash(self, person: Person) -> str | None:
        with self._database.read() as connection:
            found: str | None = one_value(connection, "SELECT pin_hash FROM pins WHERE person = ?", person.id)
            return found

    def set_pin(self, name: str, pin_hash: str, author: str) -> None:
        """Sets a PIN, and takes the site's phones from whoever knew the old one."""
        with self._database.recording(author, f"set a new PIN for {name}") as connection:
            person = require_person(connection, name)
            _require_fit_for_a_phone(person)
            forget_pin(connection, person)
            connection.execute("INSERT INTO pins VALUES (?, ?)", (person.id, pin_hash))

    def _new_code(self, connection: Connection, purpose: str) -> str:
        """Earlier codes stay good, since after a double click we cannot know which one is on the screen."""
        code = secrets.token_urlsafe(18)
        now = self._database.now()
        too_old = "DELETE FROM phone_codes WHERE person = ? AND made_at < ?"
        connection.execute(too_old, (purpose, now - CODE_LASTS))
        connection.execute("INSERT INTO phone_codes VALUES (?, ?, ?, false)", (digest(code), purpose, now))
        return code

    def _look_up(self, connection: Connection, code: str) -> Code | None:
        query = "SELECT person, made_at, is_used FROM phone_codes WHERE code_hash = ?"
        made = connection.execute(query, (digest(code),)).fetchone()
        if made is None:
            return None
        purpose, made_at, is_used = made
        # In both directions, so that a clock which is set back does not make a code last for years.
        is_good = abs(self._database.now() - made_at) <= CODE_LASTS and not is_used
        if purpose.startswith(_FOR_THE_SITE):
            name = purpose.removeprefix(_FOR_THE_SITE)
            return Code(None, name, is_good and not _is_taken(connection, name))
        (person,) = people_where(connection, "id = ?", purpose)
        return Code(person, person.name, is_good and person.can_have_phone)


def _site_phones(connection: Connection, condition: str, *values: object) -> list[SitePhone]:
    """Those that meet a condition in SQL. Someone who may no longer patrol holds none."""
    query = f"SELECT token_hash, name, added_at, turn, holder, taken_at FROM site_phones WHERE {condition}"
    phones = []
    for token_hash, name, added_at, turn, holder_id, taken_at in connection.execute(query, values).fetchall():
        holder = next(
            (each for each in people_where(connection, "id = ?", holder_id) if each.can_have_phone), None
        )
        phones.append(SitePhone(token_hash, name, added_at, turn, holder, taken_at))
    return sorted(phones, key=lambda phone: fold(phone.name))


def _is_taken(connection: Connection, name: str) -> bool:
    return any(fold(phone.name) == fold(name) for phone in _site_phones(connection, "true"))


def _require_fit_for_a_phone(person: Person) -> None:
    if person.is_shared:
        raise Refusal(f"{person.name} is a shared login, which cannot have a phone", 409)
    if not person.can_have_phone:
        raise Refusal(f"{person.name} is a {person.role}, who cannot patrol; make them a guard first", 409)


def forget_pin(connection: Connection, person: Person) -> None:
    connection.execute("DELETE FROM pins WHERE person = ?", (person.id,))
    connection.execute("UPDATE site_phones SET holder = NULL WHERE holder = ?", (person.id,))


def cancel_codes(connection: Connection, person: Person) -> None:
    connection.execute("DELETE FROM phone_codes WHERE person = ?", (person.id,))


def add_session(
    connection: Connection, token: str, name: str, at: int, phone: str | None, by_code: bool
) -> None:
    insert = "INSERT INTO sessions (token_hash, login, started_at, phone, by_code) VALUES (?, ?, ?, ?, ?)"
    connection.execute(insert, (digest(token), fold(name), at, phone, by_code))
