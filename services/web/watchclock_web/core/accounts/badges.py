"""Which badge is whose."""

from collections import defaultdict

from sqlalchemy import Connection, delete, insert, select

from watchclock_shared.errors import Refusal
from watchclock_shared.features.people.messages import LONGEST_BADGE, RosterEntry, SetRoster
from watchclock_shared.vocabulary import fold
from watchclock_web.schema import badges, users

from .database import UsersDatabase
from .person import EVERYONE, Person, require_person


class Badges:
    """A badge has one holder, who may have several."""

    def __init__(self, database: UsersDatabase) -> None:
        self._database = database

    def roster(self) -> SetRoster:
        with self._database.read() as connection:
            people = [Person(**row) for row in connection.execute(EVERYONE.order_by(users.c.id)).mappings()]
            tied = connection.execute(select(badges).order_by(badges.c.folded)).all()
        numbers: dict[str, list[str]] = defaultdict(list)
        for badge in tied:
            numbers[badge.person].append(badge.number)
        return SetRoster([RosterEntry(each.author_id, each.name, numbers[each.id]) for each in people])

    def tie(self, name: str, typed: str, author: str) -> None:
        number = typed.strip()
        if not (0 < len(number) <= LONGEST_BADGE and number.isprintable()):
            raise Refusal(f"A badge's number needs from 1 to {LONGEST_BADGE} characters")
        holder = select(users.c.name).join(badges, badges.c.person == users.c.id)
        with self._database.recording(author, f"tied the badge {number} to {name}") as connection:
            person = require_person(connection, name)
            if person.is_shared:
                raise Refusal(f"{name} is a shared login, which cannot have a badge", 409)
            if held_by := connection.scalar(holder.where(badges.c.folded == fold(number))):
                raise Refusal(f"The badge {number} is already tied to {held_by}", 409)
            connection.execute(insert(badges).values(folded=fold(number), number=number, person=person.id))

    def untie(self, name: str, number: str, author: str) -> None:
        with self._database.recording(author, f"untied the badge {number} from {name}") as connection:
            person = require_person(connection, name)
            theirs = delete(badges).where(badges.c.folded == fold(number), badges.c.person == person.id)
            if not connection.execute(theirs).rowcount:
                raise Refusal(f"That badge is not tied to {name}", 404)


def untie_all(connection: Connection, person: Person) -> None:
    connection.execute(delete(badges).where(badges.c.person == person.id))
