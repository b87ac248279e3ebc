"""What belongs to a person: the phones that they are signed in on, the codes that add one, and badges."""

import secrets
from collections import defaultdict
from dataclasses import dataclass
from sqlite3 import Connection

from watchclock_shared.errors import Refusal
from watchclock_shared.features.people.messages import LONGEST_BADGE, RosterEntry, SetRoster
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold

from .database import Person, UsersDatabase, digest, one_value, people_where, record_change, require_person

CODE_LASTS = 10 * MINUTE
DEAD_CODE = "This code has been used, or is too old. Ask an admin to show you a new one."


@dataclass(frozen=True)
class Phone:
    id: str  # the digest of its session's token, which signs nobody in
    person_id: str
    kind: str
    signed_in_at: int
    by_code: bool


@dataclass(frozen=True)
class Code:
    person: Person
    is_good: bool


class Phones:
    """The phones that people are signed in on.

    A phone is a session like any other, so whatever ends a person's sessions signs it out too.
    """

    def __init__(self, database: UsersDatabase) -> None:
        self._database = database

    def all(self) -> list[Phone]:
        """The newest first. A tablet on a shared login is a wall screen, and nobody's phone."""
        query = (
            "SELECT token_hash, id, phone, started_at, by_code FROM sessions JOIN users USING (login)"
            " WHERE phone IS NOT NULL AND NOT is_shared ORDER BY started_at DESC"
        )
        with self._database.read() as connection:
            return [Phone(*row) for row in connection.execute(query)]

    def make_code(self, name: str, author: str) -> str:
        """Makes a one-time code that adds a phone.

        Earlier codes stay good, since after a double click we cannot know which one is on the screen.
        """
        code = secrets.token_urlsafe(18)
        now = self._database.now()
        with self._database.recording(author, f"showed a code to add a phone for {name}") as connection:
            person = require_person(connection, name)
            if person.is_shared:
                raise Refusal(f"{name} is a shared login, which cannot have a phone", 409)
            if not person.can_have_phone:
                raise Refusal(f"{name} is a {person.role}, who cannot patrol; make them a guard first", 409)
            too_old = "DELETE FROM phone_codes WHERE person = ? AND made_at < ?"
            connection.execute(too_old, (person.id, now - CODE_LASTS))
            connection.execute(
                "INSERT INTO phone_codes VALUES (?, ?, ?, false)", (digest(code), person.id, now)
            )
        return code

    def look_up(self, code: str) -> Code | None:
        with self._database.read() as connection:
            return self._look_up(connection, code)

    def use_code(self, code: str, kind: str) -> str:
        """The token of the phone's new session. Every other code that was shown for them ends with it."""
        token = secrets.token_urlsafe(32)
        now = self._database.now()
        with self._database.writing() as connection:
            found = self._look_up(connection, code)
            if found is None or not found.is_good:
                raise Refusal(DEAD_CODE, 410)
            person = found.person
            connection.execute("UPDATE phone_codes SET is_used = true WHERE person = ?", (person.id,))
            add_session(connection, token, person.name, now, kind, by_code=True)
            record_change(connection, now, person.name, f"added a phone: {kind}")
        return token

    def sign_out(self, name: str, phone_id: str, author: str) -> None:
        theirs = "DELETE FROM sessions WHERE token_hash = ? AND login = ?"
        with self._database.recording(author, f"signed out a phone of {name}") as connection:
            if not connection.execute(theirs, (phone_id, fold(name))).rowcount:
                raise Refusal("That phone is already signed out", 404)

    def _look_up(self, connection: Connection, code: str) -> Code | None:
        query = "SELECT person, made_at, is_used FROM phone_codes WHERE code_hash = ?"
        made = connection.execute(query, (digest(code),)).fetchone()
        if made is None:
            return None
        person_id, made_at, is_used = made
        (person,) = people_where(connection, "id = ?", person_id)
        # In both directions, so that a clock which is set back does not make a code last for years.
        is_fresh = abs(self._database.now() - made_at) <= CODE_LASTS
        return Code(person, is_good=is_fresh and not is_used and person.can_have_phone)


def cancel_codes(connection: Connection, person: Person) -> None:
    connection.execute("DELETE FROM phone_codes WHERE person = ?", (person.id,))


def sign_out_phones_added_by_code(connection: Connection, person: Person) -> None:
    connection.execute("DELETE FROM sessions WHERE login = ? AND by_code", (fold(person.name),))


def add_session(
    connection: Connection, token: str, name: str, at: int, phone: str | None, by_code: bool
) -> None:
    insert = "INSERT INTO sessions (token_hash, login, started_at, phone, by_code) VALUES (?, ?, ?, ?, ?)"
    connection.execute(insert, (digest(token), fold(name), at, phone, by_code))


class Badges:
    """Which badge is whose. A badge has one holder, who may have several."""

    def __init__(self, database: UsersDatabase) -> None:
        self._database = database

    def roster(self) -> SetRoster:
        with self._database.read() as connection:
            people = sorted(people_where(connection, "true"), key=lambda person: person.id)
            tied = connection.execute("SELECT person, number FROM badges ORDER BY folded").fetchall()
        numbers: dict[str, list[str]] = defaultdict(list)
        for person, number in tied:
            numbers[person].append(number)
        return SetRoster([RosterEntry(each.author_id, each.name, numbers[each.id]) for each in people])

    def tie(self, name: str, typed: str, author: str) -> None:
        number = typed.strip()
        if not (0 < len(number) <= LONGEST_BADGE and number.isprintable()):
            raise Refusal(f"A badge's number needs from 1 to {LONGEST_BADGE} characters")
        holder = "SELECT name FROM users JOIN badges ON person = id WHERE folded = ?"
        with self._database.recording(author, f"tied the badge {number} to {name}") as connection:
            person = require_person(connection, name)
            if person.is_shared:
                raise Refusal(f"{name} is a shared login, which cannot have a badge", 409)
            if held_by := one_value(connection, holder, fold(number)):
                raise Refusal(f"The badge {number} is already tied to {held_by}", 409)
            connection.execute("INSERT INTO badges VALUES (?, ?, ?)", (fold(number), number, person.id))

    def untie(self, name: str, number: str, author: str) -> None:
        with self._database.recording(author, f"untied the badge {number} from {name}") as connection:
            person = require_person(connection, name)
            theirs = "DELETE FROM badges WHERE folded = ? AND person = ?"
            if not connection.execute(theirs, (fold(number), person.id)).rowcount:
                raise Refusal(f"That badge is not tied to {name}", 404)


def untie_all(connection: Connection, person: Person) -> None:
    connection.execute("DELETE FROM badges WHERE person = ?", (person.id,))
