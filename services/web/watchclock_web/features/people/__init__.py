"""Accounts: signing in, and managing people, their phones and their badges."""

from watchclock_shared.text.language import later
from watchclock_web.core.feature import Feature, Link

from .adding_phones import phones
from .pages import people
from .signing_in import account, login, welcome

FEATURE = Feature(
    __file__,
    pages=[login, welcome, account, people, phones],
    link=Link("/people", later("People"), "admin", place=6),
)
