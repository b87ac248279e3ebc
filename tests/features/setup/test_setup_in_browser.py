"""Setup and accounts in a real browser. The tests share one installation and one Chromium."""

import pytest

from tests.support.accounts import PASSWORD, add_person
from tests.support.browser import chromium, expect, signed_in
from tests.support.installation import Installation
from tests.support.receivers import Receiver
from tests.support.sites import checkpoint, device, table, target
from tests.support.waiting import eventually, free_port

STATUS_OF = {"/works": 200, "/hangs": None, "/refuses": 500}


@pytest.fixture(scope="module")
def phones():
    with Receiver() as receiver:
        receiver.status = lambda request: STATUS_OF[request.path]
        yield receiver


@pytest.fixture(scope="module")
def site(tmp_path_factory, phones):
    targets = [target(path[1:], phones.url(path=path[1:])) for path in STATUS_OF]
    hub = table("device", id="hub", format="zigbee2mqtt", mqtt=f"mqtt://127.0.0.1:{free_port()}")
    with Installation(tmp_path_factory.mktemp("setup"), device(), hub, checkpoint(), *targets) as it:
        yield it.add_people("admin", "viewer").start()


@pytest.fixture(scope="module")
def browser():
    with chromium() as it:
        yield it


@pytest.fixture
def admin(browser, site):
    page = signed_in(browser, site, "admin", 390, 800)
    yield page
    page.context.close()


def test_a_test_push_waits_for_no_other_and_its_result_stays_in_view(site, admin, phones):
    admin.goto(f"{site.web}/setup")
    expect(admin.locator("#pushes [href='#i-ok']")).to_have_count(0)
    admin.locator("[data-post='/targets/hangs/test']").click()
    eventually(lambda: phones.attempts)
    admin.locator("[data-post='/targets/refuses/test']").click()
    expect(admin.locator("#target-refuses")).to_contain_text("it answered with status 500")
    admin.locator("[data-post='/targets/works/test']").click()
    expect(admin.locator("#target-works [href='#i-ok']")).to_have_count(1)
    expect(admin.locator("#pushes [href='#i-ok']")).to_have_count(1)
    expect(admin.locator("[data-post='/targets/hangs/test']")).to_have_attribute("aria-busy", "true")


def test_setup_says_what_counts_and_names_a_connections_trouble(site, admin):
    for kind in ("access", "DoorStatus"):
        site.event(source="east", kind=kind)
    eventually(lambda: len(site.items("events")) == 2)
    admin.goto(f"{site.web}/setup")
    expect(admin.get_by_role("row", name="east")).to_contain_text("Counts: access Does not count: DoorStatus")
    expect(admin.locator("#device-hub summary .tag").first).to_have_text("Connection trouble")


def test_a_viewer_sees_the_line_of_a_mistake_and_not_its_value(site, admin, browser, held):
    viewer = held.enter_context(signed_in(browser, site, "viewer").context).pages[0]
    good = site.config.read_text()
    held.callback(site.config.write_text, good)
    site.config.write_text(good + device("cam", probe="admin:hunter2@192.0.2.10:80"))
    line = len(site.config.read_text().splitlines())
    expect(viewer.get_by_label("Warnings")).to_contain_text(f"line {line}: [[device]] number 3: probe is not")
    assert "hunter2" not in viewer.content() + site.log.read_text() + site.api("/metrics").text


def test_people_fits_a_phone_and_a_double_click_sends_one_form(site, admin):
    add_person(site.data, "W" * 64, "guard")
    admin.goto(f"{site.web}/people")
    assert admin.get_by_role("group", name="People").evaluate("it => it.scrollWidth <= it.clientWidth")
    posts = []
    admin.on("request", lambda request: request.method == "POST" and posts.append(request))
    form = admin.locator("#add")
    form.get_by_label("Name").fill("Ada")
    form.get_by_label("Password").fill(PASSWORD)
    form.get_by_role("button").evaluate("it => { it.click(); setTimeout(() => it.click(), 30) }")
    expect(admin.get_by_role("status")).to_have_text("Ada can now sign in.")
    assert len(posts) == 1


def test_signing_in_for_a_download_gives_the_file_and_a_way_on(site, browser, held):
    page = held.enter_context(browser.new_context()).new_page()
    page.goto(f"{site.web}/login?next=/api/v1/report%3Fformat%3Dcsv")
    page.get_by_label("Name").fill("viewer")
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_download() as download:
        page.get_by_role("button", name="Sign in").click()
    assert download.value.suggested_filename.endswith(".csv")
    page.get_by_role("link", name="Report page").click()
    expect(page.locator("header")).to_be_visible()
