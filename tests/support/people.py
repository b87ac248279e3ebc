"""Finding an account's id and page."""

from contextlib import closing

from watchclock_web.core.accounts.accounts import Accounts


def person(site, name):
    with closing(Accounts(site.data, lambda: 0)) as accounts:
        return next(each for each in accounts.people() if each.name == name)


def page_of(site, name):
    return f"/people/{person(site, name).id}"
