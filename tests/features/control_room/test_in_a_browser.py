"""From a first start as a control room, through a site joining it, to an alarm that is answered there."""

import re
import tomllib

from tests.support import sites
from tests.support.accounts import PASSWORD
from tests.support.browser import chromium, expect, signed_in
from tests.support.installation import Installation
from tests.support.receivers import JPEG
from tests.support.waiting import eventually


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def set_up_a_control_room(page, welcome):
    """Gives the address for the first of its sites."""
    page.goto(welcome)
    page.get_by_label("Name").fill("Ann")
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    page.locator("main button").click()
    page.get_by_label("A control room").check()
    page.get_by_role("textbox", name="Name").fill("HQ")
    press(page, "Save and go on")
    press(page, "Save and go on")
    page.get_by_role("link", name="Skip", exact=True).click()
    page.get_by_label("Names of sites").fill("Orchard Yard\r\n\r\n  Oak Mall\t\n")
    press(page, "Add them")
    page.get_by_role("button", name="Orchard Yard").click()
    return re.search(r"http://\S+/sites/\w+", page.locator(".copyable").inner_text())[0]


def test_a_site_joins_and_its_fall_is_answered_from_the_control_room(install, held, tmp_path_factory):
    room = install()
    room.config.unlink()
    room.start(wait=False)
    site = held.enter_context(
        Installation(tmp_path_factory.mktemp("site"), sites.device(), sites.checkpoint())
    )
    site.add_people("admin").start()
    welcome = eventually(lambda: re.search(r"http://\S+/welcome/\w+", room.log.read_text()))[0]
    with chromium() as browser:
        wall = browser.new_page()
        address = set_up_a_control_room(wall, welcome)
        assert not {"checkpoint", "device"} & tomllib.loads(room.config.read_text()).keys()

        setup = signed_in(browser, site, "admin")
        setup.goto(f"{site.web}/setup")
        expect(setup.locator("#unsafe")).to_contain_text("deadman")
        setup.get_by_role("link", name="Control room").click()
        for typed, answer in [
            (address[:-1], "does not know this site's token"),
            (address.replace(room.ingest, room.web), "is not a control room"),
            (room.ingest, "must end in /sites/ and a token"),
            (f" <{address}> ", "This site now reports to HQ, which calls it Orchard Yard."),
        ]:
            setup.get_by_label("This site's address").fill(typed)
            press(setup, "Join")
            expect(setup.locator("body")).to_contain_text(answer)
        expect(setup.locator("#unsafe")).not_to_contain_text("deadman")
        assert 'The control room "hq" answers' in site.cli("doctor").stdout

        wall.goto(room.web)
        expect(wall.locator(".watched", has_text="Oak Mall")).to_contain_text("Has not joined yet")
        expect(wall.locator(".watched", has_text="Orchard Yard")).to_contain_text("heard just now")
        expect(wall.locator(".head", has_text="Sites").locator(".tally")).to_have_text("1 yet to join1 OK")
        site.event(body=JPEG, source="stairs", kind="fall")
        card = wall.locator(".card", has_text="Orchard Yard: Person has fallen: stairs")
        expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
        press(card, "Acknowledge")
        eventually(lambda: site.items("alerts", rule="event")[0]["acked_by"] == "Ann (HQ)")
        expect(wall.locator(".handled")).not_to_contain_text("not yet at the site")
    assert address.rpartition("/")[2] not in site.log.read_text() + room.log.read_text()
