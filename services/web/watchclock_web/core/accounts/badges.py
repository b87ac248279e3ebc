"""Which badge is whose."""

from collections import defaultdict
from sqlite3 import Connection

from watchclock_shared.errors import Refusal
from watchclock_shared.features.people.messages import LONGEST_BADGE, RosterEntry, SetRoster
from watchclock_shared.vocabulary import fold

from .database import Person, UsersDatabase, one_value, people_where, require_person


class Badges:
    """A badge has one holder, who may have several."""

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
