"""The phones that people are signed in on, and the one-time codes that add one."""

import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from watchclock_shared.errors import Refusal
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold
from watchclock_web.schema import changes, phone_codes, sessions, users

from .database import UsersDatabase, digest
from .person import EVERYONE, Person, require_person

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
    """A phone is a session like any other, so whatever ends a person's sessions signs it out too."""

    def __init__(self, database: UsersDatabase) -> None:
        self._database = database

    def all(self) -> list[Phone]:
        """The newest first. A tablet on a shared login is a wall screen, and nobody's phone."""
        query = (
            select(
                sessions.c.token_hash.label("id"),
                users.c.id.label("person_id"),
                sessions.c.phone.label("kind"),
                sessions.c.started_at.label("signed_in_at"),
                sessions.c.by_code,
            )
            .join(users, users.c.login == sessions.c.login)
            .where(sessions.c.phone.is_not(None), ~users.c.is_shared)
            .order_by(sessions.c.started_at.desc())
        )
        with self._database.read() as connection:
            return [Phone(**row) for row in connection.execute(query).mappings()]

    def make_code(self, name: str, author: str) -> str:
        """Earlier codes stay good, since after a double click we cannot know which one is on the screen."""
        code = secrets.token_urlsafe(18)
        now = self._database.now()
        with self._database.recording(author, f"showed a code to add a phone for {name}") as connection:
            person = require_person(connection, name)
            if person.is_shared:
                raise Refusal(f"{name} is a shared login, which cannot have a phone", 409)
            if not person.can_have_phone:
                raise Refusal(f"{name} is a {person.role}, who cannot patrol; make them a guard first", 409)
            too_old = phone_codes.c.made_at < now - CODE_LASTS
            connection.execute(delete(phone_codes).where(phone_codes.c.person == person.id, too_old))
            row = {"code_hash": digest(code), "person": person.id, "made_at": now, "is_used": False}
            connection.execute(insert(phone_codes).values(row))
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
            connection.execute(
                update(phone_codes).where(phone_codes.c.person == person.id).values(is_used=True)
            )
            connection.execute(
                insert(sessions).values(
                    token_hash=digest(token),
                    login=fold(person.name),
                    started_at=now,
                    phone=kind,
                    by_code=True,
                )
            )
            connection.execute(
                insert(changes).values(at=now, author=person.name, what=f"added a phone: {kind}")
            )
        return token

    def sign_out(self, name: str, phone_id: str, author: str) -> None:
        theirs = delete(sessions).where(sessions.c.token_hash == phone_id, sessions.c.login == fold(name))
        with self._database.recording(author, f"signed out a phone of {name}") as connection:
            if not connection.execute(theirs).rowcount:
                raise Refusal("That phone is already signed out", 404)

    def _look_up(self, connection: Connection, code: str) -> Code | None:
        made = connection.execute(select(phone_codes).where(phone_codes.c.code_hash == digest(code))).first()
        if made is None:
            return None
        person = Person(**connection.execute(EVERYONE.where(users.c.id == made.person)).mappings().one())
        # In both directions, so that a clock which is set back does not make a code last for years.
        is_fresh = abs(self._database.now() - made.made_at) <= CODE_LASTS
        return Code(person, is_good=is_fresh and not made.is_used and person.can_have_phone)


def cancel_codes(connection: Connection, person: Person) -> None:
    connection.execute(delete(phone_codes).where(phone_codes.c.person == person.id))


def sign_out_phones_added_by_code(connection: Connection, person: Person) -> None:
    connection.execute(delete(sessions).where(sessions.c.login == fold(person.name), sessions.c.by_code))


def redate_phones(connection: Connection, correction: ClockCorrection) -> None:
    for key, time in (
        (sessions.c.token_hash, sessions.c.started_at),
        (phone_codes.c.code_hash, phone_codes.c.made_at),
    ):
        for each, at in connection.execute(select(key, time).where(time > correction.unchanged_until)).all():
            connection.execute(update(key.table).where(key == each).values({time: correction(at)}))
