"""Accounts for requests, which must never block the event loop."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from watchclock_shared.errors import Refusal
from watchclock_shared.features.people.messages import SetRoster
from watchclock_shared.runtime.server import Threads

from .accounts import WRONG_PASSWORD, Accounts, Change, Credentials
from .database import NO_PASSWORD, Person, hash_password, hash_pin, password_matches
from .phones import Code, Phone, SitePhone

T = TypeVar("T")
WRITE_QUEUE_SECONDS: float = 20


class ThreadedAccounts:
    """`Accounts`, with each call made on a thread while only the request that needs it waits.

    Under `watchclock up` the event loop also answers devices, so a request that waited on it for
    users.db would hold up check-ins. Reading, writing and hashing each have their own threads:
    every page reads its session, and must not queue behind a locked file or a burst of sign-ins.
    """

    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self.person_with_session_on_this_thread = accounts.person_with_session
        self._readers = Threads(2)
        self._hashers = Threads(2)
        self._writer = Threads(1)

    def people(self) -> list[Person]:
        return self._readers.run(self._accounts.people)

    def changes(self) -> list[Change]:
        return self._readers.run(self._accounts.changes)

    def person_in_session(self, token: str) -> Person | None:
        return self._readers.run(partial(self._accounts.person_in_session, token))

    def password_hash(self, name: str) -> str | None:
        return self._readers.run(partial(self._accounts.password_hash, name))

    def check_password(self, name: str, password_hash: str | None, password: str) -> Credentials:
        if not self.matches(password_hash, password) or not password_hash:
            raise Refusal(WRONG_PASSWORD, 401)
        return Credentials(name, password_hash)

    def welcome_token(self) -> str | None:
        """The first admin's token. Getting it counts as a write, since it may make the key file."""
        return self._write(self._accounts.welcome_token)

    def add(self, name: str, role: str, password: str, author: str) -> None:
        password_hash = self._hash(password) if password else NO_PASSWORD
        self._write(partial(self._accounts.add, name, role, password_hash, author))

    def add_first_admin(self, name: str, password: str) -> Credentials:
        password_hash = self._hash(password)
        self._write(partial(self._accounts.add_first_admin, name, password_hash))
        return Credentials(name, password_hash)

    def set_role(self, name: str, role: str, author: str) -> None:
        self._write(partial(self._accounts.set_role, name, role, author))

    def set_shared(self, name: str, is_shared: bool, author: str) -> None:
        self._write(partial(self._accounts.set_shared, name, is_shared, author))

    def set_language(self, person_id: str, language: str | None) -> None:
        self._write(partial(self._accounts.set_language, person_id, language))

    def set_password(self, name: str, password: str, author: str) -> None:
        self._write(partial(self._accounts.set_password, name, self._hash(password), author))

    def change_own_password(self, current: Credentials, password: str) -> Credentials:
        password_hash = self._hash(password)
        self._write(partial(self._accounts.change_own_password, current, password_hash))
        return Credentials(current.name, password_hash)

    def remove(self, name: str, author: str) -> None:
        self._write(partial(self._accounts.remove, name, author))

    def start_session(self, credentials: Credentials, phone: str | None) -> str:
        return self._write(partial(self._accounts.start_session, credentials, phone))

    def end_session(self, token: str, *, handed_on: bool) -> None:
        self._write(partial(self._accounts.end_session, token, handed_on=handed_on))

    def phones(self) -> list[Phone]:
        return self._readers.run(self._accounts.phones.of_people)

    def make_phone_code(self, name: str, author: str) -> str:
        return self._write(partial(self._accounts.phones.make_code, name, author))

    def phone_code(self, code: str) -> Code | None:
        return self._readers.run(partial(self._accounts.phones.look_up, code))

    def use_phone_code(self, code: str, phone: str) -> str:
        return self._write(partial(self._accounts.phones.use_code, code, phone))

    def sign_out_phone(self, name: str, phone_id: str, author: str) -> None:
        self._write(partial(self._accounts.phones.sign_out, name, phone_id, author))

    def site_phones(self) -> list[SitePhone]:
        return self._readers.run(self._accounts.phones.of_site)

    def site_phone(self, token: str) -> SitePhone | None:
        return self._readers.run(partial(self._accounts.phones.site_phone, token))

    def signed_out_at(self, phone_id: str) -> int | None:
        return self._readers.run(partial(self._accounts.phones.signed_out_at, phone_id))

    def make_site_phone_code(self, name: str, author: str) -> str:
        return self._write(partial(self._accounts.phones.make_site_code, name, author))

    def sign_out_site_phone(self, phone: SitePhone, author: str) -> None:
        self._write(partial(self._accounts.phones.sign_out_site_phone, phone, author))

    def hand_phone_to(self, phone: SitePhone, person: Person | None, turn: int) -> None:
        self._write(partial(self._accounts.phones.hand_to, phone, person, turn))

    def set_pin(self, name: str, pin: str, author: str) -> None:
        pin_hash = self._hashers.run(partial(hash_pin, pin))
        self._write(partial(self._accounts.phones.set_pin, name, pin_hash, author))

    def pin_hash(self, person: Person) -> str | None:
        return self._readers.run(partial(self._accounts.phones.pin_hash, person))

    def matches(self, secret_hash: str | None, typed: str) -> bool:
        return self._hashers.run(partial(password_matches, secret_hash, typed))

    def roster(self) -> SetRoster:
        return self._readers.run(self._accounts.badges.roster)

    def tie_badge(self, name: str, number: str, author: str) -> None:
        self._write(partial(self._accounts.badges.tie, name, number, author))

    def untie_badge(self, name: str, number: str, author: str) -> None:
        self._write(partial(self._accounts.badges.untie, name, number, author))

    def close(self) -> None:
        # On the writing thread, so that its connection is never closed in the middle of a change.
        self._writer.run(self._accounts.close)
        for threads in (self._readers, self._hashers, self._writer):
            threads.close()

    def _hash(self, password: str) -> str:
        return self._hashers.run(partial(hash_password, password))

    def _write(self, change: Callable[[], T]) -> T:
        # Each change waits ten seconds for a locked file. With no limit on the queue, the last of
        # many would be made minutes after its author had given up.
        return self._writer.run(change, queue_seconds=WRITE_QUEUE_SECONDS)
