"""A fresh `watchclock up`, set up in the browser. test_compose.py takes the same walk on Compose."""

import re

from tests.support.first_run import walk_from_welcome_to_report
from tests.support.sites import site
from tests.support.waiting import eventually


def test_a_fresh_install_is_set_up_in_the_browser(install, receiver):
    fresh = install()
    fresh.config.unlink()
    fresh.environment["TZ"] = "Etc/UTC"  # as in a container
    fresh.start(wait=False)
    welcome = eventually(lambda: re.search(r"http://\S+/welcome/\w+", fresh.log.read_text()))[0]

    def pushes():
        return "".join(push.body.decode() for push in receiver.accepted)

    walk_from_welcome_to_report(welcome, ntfy_server=receiver.url("http"), pushes=pushes)
    made = site(header=fresh.config.read_text())
    assert made.routes[0].checkpoints == ["main-gate", "boiler-room", "roof-door"]
    assert [point.threshold for point in made.checkpoints] == [None] * 3
