"""Adding a guard, and the phone that he will scan with."""

from collections.abc import Mapping
from typing import NamedTuple

from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold
from watchclock_web.core.access.callers import caller
from watchclock_web.core.accounts.database import Person, check_pin
from watchclock_web.core.accounts.phones import CODE_LASTS
from watchclock_web.core.context import context
from watchclock_web.features.people.adding_phones import url_for_phones
from watchclock_web.features.people.person import tell_roster


class Added(NamedTuple):
    """A guard who has been added. He has no `link` to open if the site's phone is there for him already."""

    name: str
    link: str | None
    has_pin: bool
    minutes: int = CODE_LASTS // MINUTE


def guards() -> list[Person]:
    return [each for each in context().accounts.people() if each.role == "guard" and not each.is_shared]


def add_guard(name: str, typed: Mapping[str, str]) -> Added:
    """For a name that is a guard's already, it only makes a new code, so the form can be sent again."""
    accounts = context().accounts
    author = caller().name
    has_pin = typed.get("phone") == "site"
    pin = typed.get("pin", "").strip()
    # All that can be refused comes first, so that nobody is half added.
    url = url_for_phones()
    if has_pin:
        check_pin(pin)
    if not any(fold(each.name) == fold(name) for each in guards()):
        accounts.add(name, "guard", "", author)
        tell_roster()
    if not has_pin:
        return Added(name, f"{url}/phone/{accounts.make_phone_code(name, author)}", has_pin)
    accounts.set_pin(name, pin, author)
    if accounts.site_phones():
        return Added(name, None, has_pin)
    return Added(name, f"{url}/phone/{accounts.make_site_phone_code('Site phone', author)}", has_pin)
