"""An installer's walk from the welcome link to a report. It uses a browser, and touches no file."""

from datetime import datetime, timedelta
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import requests

from .accounts import PASSWORD
from .browser import chromium, expect
from .waiting import eventually

PC = "guard-pc.test"  # the browser takes this for the computer that runs the test
ZONE = "Asia/Kolkata"


def walk_from_welcome_to_report(welcome, ntfy_server, pushes):
    """`ntfy_server` is a stand-in that Watchclock can reach, and `pushes()` is all that it has been sent."""
    with chromium(f"--host-resolver-rules=MAP {PC} 127.0.0.1", "--no-proxy-server") as browser:
        page = browser.new_context(timezone_id="Asia/Calcutta").new_page()
        page.goto(welcome)
        page.get_by_label("Name").fill("Ada")
        page.get_by_label("Password").fill(PASSWORD)
        _press(page, "Create admin")

        _describe_the_site(page)
        box = _add_labels_and_a_button(page)
        _add_a_route(page)
        _add_a_phone(page, ntfy_server, pushes)

        phone = _add_a_guard(page, browser)
        labels = _print_labels(page)
        for name, address in labels.items():
            phone.goto(address)
            expect(phone.locator("main")).to_contain_text(f"{name} recorded")
        _send(box, source="input:1")
        _send(box, source="input:1", kind="fall")
        eventually(lambda: "Person has fallen" in pushes())
        _read_the_report(page)


def _press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def _follow(page, name):
    page.get_by_role("link", name=name).click()


def _send(box, **event):
    requests.get(box.replace(PC, "127.0.0.1"), event, timeout=30).raise_for_status()


def _describe_the_site(page):
    page.get_by_role("textbox", name="Name").fill("Orchard Yard")
    _press(page, "Save and go on")
    expect(page.get_by_label("Time zone")).to_have_value(ZONE)
    _press(page, "Save and go on")
    expect(page.get_by_text("works only on the PC itself")).to_be_visible()
    expect(page.get_by_label("Address")).to_have_value("")
    page.get_by_label("Address").fill(f"{PC}:1")  # browsers refuse this port themselves
    _press(page, "Save and go on")
    expect(page.get_by_text(f"does not answer at http://{PC}:1")).to_be_visible()
    page.get_by_label("Address").fill(f"http://{PC}/setup")
    _press(page, "Save and go on")


def _add_labels_and_a_button(page):
    """Returns the box's address."""
    page.get_by_text("Show the address").click()
    box = page.get_by_label("Address for AI box").inner_text()
    assert urlsplit(box).hostname == PC
    page.get_by_label("Names, one on each line").fill("Main Gate\nRoof Door\n")
    _press(page, "Press a button, then name it")
    _send(box, source="input:1")
    page.get_by_label("Name of the place").fill("Boiler Room")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Boiler Room is now a checkpoint")).to_be_visible()
    _follow(page, "Back to the guided start")
    expect(page.get_by_label("Points so far").get_by_role("listitem")).to_have_text(
        ["Main Gate label", "Roof Door label", "Boiler Room button"]
    )
    _press(page, "Save and go on")
    return box


def _add_a_route(page):
    # A round may be walked ten minutes early, so the check-ins that follow count for this one.
    opens = datetime.now(ZoneInfo(ZONE)) + timedelta(minutes=5)
    page.get_by_label("From", exact=True).fill(f"{opens:%H:%M}")
    page.get_by_label("To", exact=True).fill(f"{opens + timedelta(hours=8):%H:%M}")
    expect(page.locator("#rounds li").first).to_contain_text(f"{opens:%H:%M}, due")
    _press(page, "Move Boiler Room up")
    expect(page.get_by_label("Quickest honest walk")).to_have_value("2")
    _press(page, "Save and go on")


def _add_a_phone(page, ntfy_server, pushes):
    page.get_by_label("ntfy server").fill(ntfy_server)
    topic = page.get_by_role("textbox", name="Topic").input_value()
    _press(page, "Save and go on")
    expect(page.get_by_label("Topic for Supervisor")).to_have_text(topic)
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    # The notifier takes up an edit within a second or two, which is quicker than a person but not than this.
    eventually(lambda: _test_push_is_sent(page))
    assert "Orchard Yard: test push" in pushes()
    assert topic in pushes()
    _follow(page, "Go on")


def _test_push_is_sent(page):
    _press(page, "Send a test push")
    outcome = page.locator("[data-outcome]")
    expect(outcome).not_to_have_text("Sending…")
    return "It was sent" in outcome.inner_text()


def _print_labels(page):
    """Returns the address in each, by name."""
    _follow(page, "Print the labels")
    expect(page.locator(".qr-label")).to_have_count(2)
    labels = {
        name: page.get_by_label(f"Address of {name}").text_content() for name in ("Main Gate", "Roof Door")
    }
    _follow(page, "Back to the guided start")
    return labels


def _add_a_guard(page, browser):
    """Returns his phone."""
    page.get_by_label("Guard's name").fill("Ravi")
    _press(page, "Add the guard")
    phone = browser.new_context(viewport={"width": 390, "height": 844}).new_page()
    phone.goto(page.get_by_label("The link in the code").inner_text())
    phone.get_by_role("button").click()
    phone.wait_for_url("**/patrol")
    _follow(page, "Go on")
    return phone


def _read_the_report(page):
    report = urlsplit(page.url)._replace(path="/api/v1/report", query="").geturl()
    now = datetime.now(ZoneInfo(ZONE))
    period = {"from": (now - timedelta(hours=1)).isoformat(), "to": (now + timedelta(hours=1)).isoformat()}
    figures = page.request.get(report, params=period).json()
    assert figures["timezone"] == ZONE
    visits = {item["name"]: item["visits"] for item in figures["items"]}
    assert visits == {"Main Gate": 1, "Roof Door": 1, "Boiler Room": 1}
    assert page.request.get(report, params=period | {"format": "pdf"}).body().startswith(b"%PDF")

    routes = page.request.get(report.replace("report", "routes")).json()["items"]
    assert [route["name"] for route in routes] == ["Night round"]
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.get_by_role("heading", name="Patrol report")).to_be_visible()
    expect(page.get_by_role("combobox", name="Route")).to_contain_text("Night round")
    expect(page.locator("main")).not_to_contain_text("North Gate")
