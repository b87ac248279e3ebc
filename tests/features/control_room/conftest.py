"""A control room that watches Maple, and Maple itself."""

import pytest

from tests.support import sites
from tests.support.firm import Firm

AT_MAPLE = [sites.device(), sites.checkpoint(threshold="900d"), sites.watcher()]


@pytest.fixture
def firm_of(tmp_path, held):
    return lambda *parts: held.enter_context(Firm(tmp_path, *parts))


@pytest.fixture
def firm(firm_of):
    return firm_of(sites.watched_site(), sites.target())


@pytest.fixture
def join():
    def join(firm, name="maple", *parts, folder=None, clock_error=0, **link):
        room = sites.control_room(name, **link)
        site = firm.add_site(folder or name, *(parts or AT_MAPLE), room, clock_error=clock_error)
        if "certs" in site.current.site.watcher:
            site.report()
        firm.run("5s")
        return site

    return join


@pytest.fixture
def maple(firm, join):
    return join(firm)
