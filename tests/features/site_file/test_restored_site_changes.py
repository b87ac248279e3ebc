"""Changes of the site file are in History once, through a kill and a restore."""

import shutil

from tests.support.sites import tagged
from tests.support.waiting import eventually
from watchclock_shared.site.versions import SiteVersions
from watchclock_shared.storage.alchemy import read_only
from watchclock_timer.engine.ledger.ledger import Ledger


def recorded(site):
    with read_only(site.data / "ledger.db") as connection:
        return [(each.author, each.text) for each in Ledger(connection).actions.latest_by_people(9)][::-1]


def test_a_restore_loses_no_change_and_is_one_itself(install):
    site = install(tagged()).start()
    site.write(tagged(threshold="90m"))
    eventually(lambda: recorded(site))
    assert site.cli("backup", "old.zip").returncode == 0
    site.write(tagged(threshold="3h"))
    eventually(lambda: len(recorded(site)) == 2)
    site.kill("up")
    assert site.cli("restore", "--force", "old.zip").returncode == 0
    site.start().stop()
    assert recorded(site) == [
        ("by hand", "roof: threshold 60m → 90m"),
        ("by hand", "roof: threshold 90m → 3h"),
        ("watchclock restore", "roof: threshold 3h → 90m"),
    ]
    shutil.rmtree(site.data)
    assert site.cli("restore", "old.zip").returncode == 0
    assert [each.lines for each in SiteVersions(site.data).kept()] == [["roof: threshold 60m → 90m"], []]
