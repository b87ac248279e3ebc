"""The report, and excusing from an alert's page, in Chromium against real processes."""

import re

import pytest

from tests.support.accounts import PASSWORD
from tests.support.browser import chromium, expect, signed_in
from tests.support.installation import Installation
from tests.support.sites import checkpoint, device, route
from tests.support.waiting import eventually

PERIOD = "from=2020-01-01&to=2990-01-01"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each checkpoint has one missed lapse that has ended, and will have no more. Then a route is added."""
    names = ["east", "west"]
    parts = [device(heartbeat="1h"), *(checkpoint(name, threshold="2s") for name in names)]
    with Installation(tmp_path_factory.mktemp("report"), *parts) as site:
        site.add_people("supervisor", "admin").start()
        eventually(lambda: site.event(kind="heartbeat") and len(site.items("alerts", rule="patrol")) == 2)
        for name in names:
            site.event(source=name)
        never_walked = route(checkpoints=names, every="4s", within="1s")
        site.write(parts[0], *(checkpoint(name, threshold="9h") for name in names), never_walked)
        eventually(lambda: site.items("checkpoints")[0]["threshold_seconds"] > 2)
        yield site


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_two_supervisors_excuse_a_lapse_and_one_takes_it_back(site, browser):
    alert = site.items("alerts", subject="east")[-1]
    first = signed_in(browser, site, "supervisor", 390, 800)
    first.goto(f"{site.web}/alerts/{alert['id']}")
    second = signed_in(browser, site, "admin")
    second.goto(f"{site.web}/report?{PERIOD}&checkpoint=east")
    for page, reason in [(first, "Flood"), (second, "Drill")]:
        button(page, "Excuse").last.click()
        page.get_by_label("Reason").fill(reason)
    for page in (first, second):
        button(page, "Excuse it").dblclick()
        expect(button(page, "Take back")).to_be_visible()
    lapse = second.locator("#lapses tbody tr").last
    expect(lapse).to_contain_text(re.compile("Excused by supervisor .*“Flood”.*Excused by admin .*“Drill”"))

    button(second, "Take back").click()
    button(second, "Take it back").dblclick()
    expect(lapse).to_contain_text("“Flood”. Taken back by admin")
    stored = site.items("lapses", checkpoint="east")[0]
    assert stored["verdict"] == "missed"
    assert [each["taken_back_by"] for each in stored["excuses"]] == ["admin", "admin"]


def test_the_filter_narrows_the_lapses_and_outlasts_a_change_of_period(site, browser):
    page = signed_in(browser, site, "admin")
    page.goto(f"{site.web}/report?{PERIOD}")
    lapses = page.locator("#lapses")
    expect(lapses.get_by_label("Checkpoint")).to_be_hidden()
    lapses.locator("summary").click()
    lapses.get_by_label("Checkpoint").select_option("west")
    button(page, "Filter").click()
    expect(lapses.locator("tbody th", has_text="east")).to_have_count(0)
    expect(lapses.locator("tbody th").first).to_contain_text("west")
    page.get_by_role("link", name="Last 7 days").click()
    expect(page.get_by_role("link", name="Last 7 days")).to_have_attribute("aria-current", "true")
    expect(lapses.get_by_label("Checkpoint")).to_have_value("west")


def test_two_supervisors_excuse_a_round_on_its_page_and_one_takes_it_back(site, browser):
    eventually(lambda: any(each["verdict"] not in (None, "done") for each in site.items("rounds")))
    first = signed_in(browser, site, "supervisor", 390, 800)
    first.goto(f"{site.web}/report?{PERIOD}")
    first.locator(".statements a[href^='/rounds/']").first.click()
    expect(button(first, "Excuse")).to_be_visible()
    second = signed_in(browser, site, "admin")
    second.goto(first.url)
    for page, reason in [(first, "Flood"), (second, "Drill")]:
        button(page, "Excuse").click()
        page.get_by_label("Reason").fill(reason)
    for page in (first, second):
        button(page, "Excuse it").dblclick()
        expect(button(page, "Take back")).to_be_visible()
    excuses = second.get_by_role("list", name="Excuses").get_by_role("listitem")
    expect(excuses).to_contain_text(["“Flood”", "“Drill”", "The first verdict was"])

    button(second, "Take back").click()
    button(second, "Take it back").dblclick()
    expect(excuses).to_contain_text(["“Flood”. Taken back by admin", "“Drill”. Taken back by admin"])
    expect(button(second, "Excuse")).to_be_visible()


def test_a_round_is_excused_in_three_clicks_from_its_count(site, browser):
    page = signed_in(browser, site, "supervisor", 390, 800)
    page.goto(f"{site.web}/report?{PERIOD}")
    page.locator(".figures a[href*='verdict=missed'], .figures a[href*='verdict=unverified']").first.click()
    button(page, "Excuse").last.click()
    page.get_by_label("Reason").fill("Road closed")
    button(page, "Excuse it").click()
    eventually(
        lambda: any((each["excuse"] or {}).get("reason") == "Road closed" for each in site.items("rounds"))
    )


def test_a_download_link_leads_through_signing_in_to_its_file(site, browser):
    page = browser.new_page()
    page.goto(f"{site.web}/api/v1/report?from=2020-01-01T00:00:00%2B08:00&to=2990-01-01&format=pdf")
    page.get_by_label("Name").fill("supervisor")
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_download() as download:
        button(page, "Sign in").click()
    assert download.value.suggested_filename == "patrol-report-test-2020-01-01-to-2989-12-31.pdf"
    assert download.value.path().read_bytes().startswith(b"%PDF")
