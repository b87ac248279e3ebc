"""Slows the guessing of passwords and PINs, without letting one guesser lock a guard out from everywhere."""

from dataclasses import dataclass, field

from watchclock_shared.errors import Refusal
from watchclock_shared.text.language import later, say
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold

WINDOW = 5 * MINUTE
_FOR_NAME_AT_ADDRESS = 5
_FOR_ADDRESS = 30
_FOR_NAME = 100
_TOO_MANY = later("Too many wrong passwords; try again in {duration}, or ask an admin to set you a new one")


@dataclass(frozen=True)
class _Attempt:
    login: str
    address: str
    at: int


@dataclass(frozen=True)
class _Password:
    """A name's password, as it was when the name was last tried."""

    hash: str | None = field(repr=False)
    seen_at: int


class Throttle:
    """Remembers when passwords were lately tried. It is for the event loop's thread.

    A new password lifts its owner's lock-out. It may be set by another process, so it is noticed by its hash.
    """

    def __init__(self, too_many: str = _TOO_MANY, window: int = WINDOW) -> None:
        self._too_many = too_many
        self._window = window
        self._attempts: list[_Attempt] = []
        self._passwords: dict[str, _Password] = {}  # by login
        self._reset_at: dict[str, int] = {}  # by login

    def attempt(self, name: str, password_hash: str | None, address: str, now: int) -> None:
        """Counts a try before its password is checked, and refuses one too many."""
        login = _login(name)
        self._forget_the_old(now)
        self._notice_reset(login, password_hash, now)
        if password_hash:
            # Even if it is refused below. Names that nobody has are not, or a flood would fill our memory.
            self._passwords[login] = _Password(password_hash, now)
        if wait := self._wait(login, address, now):
            raise Refusal(say(self._too_many, duration=say_duration(wait)), 429)
        self._passwords[login] = _Password(password_hash, now)
        self._attempts.append(_Attempt(login, address, now))

    def succeeded(self, name: str, address: str) -> None:
        """Takes back the attempt, and forgives that person's earlier mistakes at that address."""
        login = _login(name)
        self._attempts = [each for each in self._attempts if (each.login, each.address) != (login, address)]

    def _wait(self, login: str, address: str, now: int) -> int:
        for_name = [each for each in self._attempts if each.login == login]
        limits = [
            ([each for each in for_name if each.address == address], _FOR_NAME_AT_ADDRESS),
            (for_name, _FOR_NAME),
        ]
        if login not in self._reset_at:  # or others' mistakes at a shared screen would still keep them out
            limits.append(([each for each in self._attempts if each.address == address], _FOR_ADDRESS))
        waits = [
            attempts[-most].at + self._window - now for attempts, most in limits if len(attempts) >= most
        ]
        return max(waits, default=0)

    def _notice_reset(self, login: str, password_hash: str | None, now: int) -> None:
        before = self._passwords.get(login)
        if password_hash and before and before.hash != password_hash:
            self._attempts = [each for each in self._attempts if each.login != login]
            self._reset_at[login] = now

    def _forget_the_old(self, now: int) -> None:
        since = now - self._window
        self._attempts = [each for each in self._attempts if each.at > since]
        self._passwords = {login: each for login, each in self._passwords.items() if each.seen_at > since}
        self._reset_at = {login: at for login, at in self._reset_at.items() if at > since}


def _login(name: str) -> str:
    """The key under which a name's tries are counted.

    Cut only after folding, and longer than any real one, so that no other text can pass for a person's.
    """
    return fold(name)[:256]
