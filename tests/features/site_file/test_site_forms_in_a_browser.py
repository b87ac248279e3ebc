"""What the forms' scripts do, in Chromium at the size of a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support import sites
from tests.support.browser import expect
from tests.support.phones import ServedSite, phone_browser


@pytest.fixture
def served(tmp_path):
    names = {"north": "North <i>Gate</i>", "east": "East Corner", "south": "South's Door"}
    points = [sites.checkpoint(id, name=name, duty=["Mon - Fri 22.00-24:00"]) for id, name in names.items()]
    with phone_browser() as browser, ServedSite(tmp_path, browser, sites.device(), *points) as served:
        served.do(lambda site: site.with_site_file())
        yield served


def test_an_admin_builds_a_route_and_looks_at_a_secret(served):
    file = served.do(lambda site: site.site_file)
    phone = served.phone(None)
    page = phone.page
    phone.open("/login?next=/setup/edit/route/new").sign_in("Ada")
    save = page.get_by_role("button", name="Save")

    page.get_by_label("Name", exact=True).fill("Night round")
    page.get_by_role("checkbox", name="South's Door").check()
    page.get_by_role("searchbox").fill("<i>")
    page.get_by_role("button", name="Tick all 1").click()
    page.get_by_role("searchbox").fill("")
    page.get_by_role("checkbox", name="East Corner").check()
    page.get_by_label("Place of East Corner").fill("1")
    page.get_by_label("Place of East Corner").press("Enter")
    page.get_by_role("button", name="Move North <i>Gate</i> up").click()
    page.get_by_role("button", name="Add hours").click()
    page.get_by_label("Mon", exact=True).uncheck()
    expect(phone.main).to_contain_text("8 h, ending the next day")
    expect(page.get_by_label("Number of rounds")).to_be_hidden()

    save.click()
    expect(page.locator("#every-mistake")).to_have_text("Say how often a round opens.")
    page.get_by_label("A round every", exact=True).fill("4")
    expect(page.locator("[data-rounds] li").first).to_have_text("Tue 10 Mar 22:00, due Wed 11 Mar 02:00")
    assert Axe().run(page).response["violations"] == []
    save.dblclick()
    expect(phone.main).to_contain_text("Added Night round.")
    assert file.read_text().endswith(
        '[[route]]\nid = "night-round"\nname = "Night round"\ncheckpoints = ["east", "north", "south"]\n'
        'duty = ["tue-sun 22:00-06:00"]\nevery = "4h"\n'
    )

    before = file.read_bytes()
    phone.open("/setup/edit/checkpoint/entry/north")
    save.click()
    expect(phone.main).to_contain_text("Nothing was changed.")
    assert file.read_bytes() == before

    phone.open("/setup/edit/device/entry/box")
    assert sites.token("box") not in page.content()
    page.get_by_role("button", name="Show address").click()
    expect(phone.main).to_contain_text(f"/e/{sites.token('box')}")
    page.get_by_label("Make", exact=True).select_option("frigate")
    expect(page.get_by_label("Name or IP address")).to_be_visible()
    expect(page.get_by_label("Probe it at")).to_be_hidden()
