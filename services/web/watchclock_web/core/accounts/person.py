"""One account, as the rest of the service sees it."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from watchclock_shared.errors import Refusal
from watchclock_shared.vocabulary import Role, fold, outranks
from watchclock_web.schema import users

NO_PASSWORD = ""
"""In place of a password's hash. Nothing that can be typed matches it."""
PATROL_ROLES = ("guard", "supervisor")
EVERYONE = select(
    users.c.id,
    users.c.name,
    users.c.role,
    users.c.is_shared,
    (users.c.password_hash != NO_PASSWORD).label("has_password"),
)
"""Each of its rows makes a `Person`."""


@dataclass(frozen=True)
class Person:
    id: str  # it outlasts their name and their account, and is never given to anyone else
    name: str
    role: Role
    is_shared: bool
    has_password: bool

    @property
    def author_id(self) -> str:
        return f"person:{self.id}"

    @property
    def can_have_phone(self) -> bool:
        return outranks(self.role, "guard") and not self.is_shared


def require_person(connection: Connection, name: str) -> Person:
    row = connection.execute(EVERYONE.where(users.c.login == fold(name))).mappings().first()
    if row is None:
        raise Refusal(f"There is nobody called {name}", 404)
    return Person(**row)
