"""The site's one phone goes round three guards who have no passwords, on plain HTTP and a bad Wi-Fi."""

import re
import time

import pytest

from tests.support import sites
from tests.support.accounts import PASSWORD
from tests.support.engines import ENGINES, RealPhone
from tests.support.phones import ServedSite
from watchclock_shared.time.durations import HOUR, SECOND
from watchclock_shared.time.instants import parse_time

PINS = {"Mei": "4821", "Raj": "070707", "Tunde": "9090"}


@pytest.fixture(params=ENGINES)
def phone(request, tmp_path, held):
    for name in ("site", "profile"):
        (tmp_path / name).mkdir()
    site = held.enter_context(ServedSite(tmp_path / "site", None, sites.tagged("roof"), sites.tagged("pump")))
    return RealPhone(site, request.param, tmp_path / "profile")


def take(phone, name, times=1):
    phone.tap(name)
    for label in ("Your PIN", "Your PIN again")[:times]:
        phone.says(label).type("[name=pin]", PINS[name]).tap("Take the phone")
    return phone.until(f"document.getElementById('guard').innerText === '{name}'")


def test_every_scan_has_the_right_name_and_time(phone):
    site = phone.served
    made = []

    def scan(checkpoint, name):
        made.append((checkpoint, name, site.do(lambda story: story.time.now)))
        phone.scan(checkpoint)

    phone.start(site.add_site_phone(**PINS)).tap("Add it")
    assert phone.says("Who is taking this phone?").run("isSecureContext") is False
    take(phone, "Mei").sleep("2m")
    scan("roof", "Mei")
    phone.says("roof recorded")

    site.is_cut = True
    phone.says("No signal").sleep("10m")
    scan("pump", "Mei")
    take(phone.sleep("10m").tap("Change"), "Raj", times=2).sleep("5m")
    scan("roof", "Raj")

    # He reloads, gets the browser's error page, closes the browser, and opens his bookmark.
    phone.go_to("reload").restart("/patrol").says("2 waiting to be sent").sleep("20m")
    scan("pump", "Raj")

    site.delay = lambda path: time.sleep(1.5)
    site.is_cut = False
    take(phone.sleep("10m").until("link.status === 'connected'").tap("Change"), "Tunde")
    scan("roof", "Tunde")
    phone.until("queue.waiting().length === 0").says("Tunde")
    site.delay = lambda path: None
    assert not re.search(r"(?<![\w.])4821\b", phone.run("JSON.stringify([queue.all(), { ...localStorage }])"))

    visits = site.items("visits")
    assert [(each["checkpoint"], each["by"]) for each in visits] == [(place, name) for place, name, _ in made]
    for visit, (*_, at) in zip(visits, made, strict=True):
        # The phone's clocks run while the browser starts, and the site's virtual one does not.
        assert abs(parse_time(visit["at"], sites.UTC, 0) - at) < 60 * SECOND
        assert (visit["proof"], visit["time_uncertain"], visit["sent_by"]) == ("photo", False, None)

    # A date that is set back and put right again, with the screen locked and no signal, moves nothing.
    site.is_cut = True
    phone.says("No signal").sleep("4h").sleep("20s", calendar_by=-3 * HOUR)
    scan("pump", "Tunde")
    phone.sleep("20s", calendar_by=3 * HOUR)
    site.is_cut = False
    phone.says("Its time is uncertain")
    assert abs(parse_time(site.items("visits")[-1]["at"], sites.UTC, 0) - made[-1][-1]) < 60 * SECOND
    assert phone.failures == []


def test_a_guard_who_has_only_ever_opened_labels_can_open_the_page_with_no_signal(phone):
    site = phone.served
    phone.start(f"/t/{sites.tag('roof')}").type("[name=name]", "Aisha").type("[name=password]", PASSWORD)
    phone.tap("Sign in").says("roof recorded")
    phone.until("!document.body.dataset.opened && link.status === 'connected'")
    site.is_cut = True
    phone.restart("/patrol").says("No signal").says("Aisha")
    assert site.visits() == [("roof", "Aisha")]
