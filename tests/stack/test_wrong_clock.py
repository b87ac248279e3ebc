"""Real processes, Mosquitto and a browser, on a computer whose clock is wrong and is then put right."""

import time
from datetime import datetime

import pytest

from tests.support.browser import chromium, expect, signed_in
from tests.support.sites import checkpoint, device, target
from tests.support.waiting import eventually
from tests.support.wrong_clock import WrongClock

HOUR = 3600
YEAR = 365 * 24 * HOUR


def seconds_from_now(stamp):
    return abs(datetime.fromisoformat(stamp).timestamp() - time.time())


@pytest.mark.parametrize("error", [YEAR, -26 * YEAR], ids=["a year ahead", "in 2000"])
def test_a_wrong_boot_is_put_right_under_an_open_screen(install, broker, receiver, error):
    with chromium() as browser:
        site = install(device(silent_after="900d"), checkpoint(), target(url=receiver.url()), broker=broker)
        clock = WrongClock(site)
        page = signed_in(browser, site.add_people("guard").start(), "guard")
        site.stop()
        clock.set_error(error)
        site.start().event(source="before", kind="fall")
        eventually(lambda: any(b"before" in push.body for push in receiver.accepted))
        clock.set_error(0)

        site.event(source="after", kind="fire")
        expect(page.get_by_role("heading", name="Fire or smoke: after")).to_be_visible()
        eventually(lambda: any(b"smoke: after" in push.body for push in receiver.accepted))
        standing = site.items("alerts", status="open,notified,acked")
        assert [alert["rule"] for alert in standing] == ["event", "event"]
        assert all(seconds_from_now(alert["opened_at"]) < 120 for alert in standing)
        assert "clock is not behind" in site.cli("doctor").stdout


def test_an_admin_says_on_the_setup_page_that_the_clock_had_been_slow(install):
    with chromium() as browser:
        site = install(device(silent_after="900d"), checkpoint(threshold="9d"))
        clock = WrongClock(site)
        clock.set_error(-8 * HOUR)
        site.add_people("admin").start().event(source="east")
        page = signed_in(browser, site, "admin")
        clock.set_error(0)
        expect(page.get_by_text("clock jumped forward by 8 h")).to_be_visible()
        page.goto(f"{site.web}/setup")
        page.get_by_role("button", name="Re-date the record").dblclick()
        eventually(lambda: seconds_from_now(site.items("checkpoints")[0]["last_seen_at"]) < 120)
        assert site.items("alerts", status="open,notified,acked") == []
        assert site.api("clock", "POST", json={"redate": True}).status_code == 409
