import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.accounts import PASSWORD
from tests.support.browser import chromium, expect, signed_in
from tests.support.sites import checkpoint, device, job, target, watcher
from tests.support.waiting import eventually
from watchclock_shared.features.alerts.links import AckLinks, Grant
from watchclock_shared.time.clock import wall_time

BOX = device(silent_after="1d")
POST = checkpoint("room", name="Guard room", rule="post", threshold="10m", break_="15m")
FIVE = [BOX, POST, *(checkpoint(name) for name in ("north", "east", "south", "west"))]
COUNT_CHIMES = """window.tones = 0; const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (at) { tones++; start.call(this, at) }"""
BLOCK_SOUND = """const Real = AudioContext;
  window.AudioContext = class extends Real { constructor() { super(); this.suspend() } }"""


@pytest.fixture
def browser(held):
    return held.enter_context(chromium())


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_the_first_admin_sets_up_a_recorder_and_adds_a_guard(install, browser, receiver):
    site = install(device(format="hikvision"), target(url=receiver.url())).start()
    page = browser.new_page()
    link = re.search(r"http://\S+/welcome/\w+", site.log.read_text())[0]
    page.goto(link)
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Password").fill("short")
    button(page, "Create admin").click()
    expect(page.get_by_role("alert")).to_contain_text("from 8 to 256 characters")
    expect(page.get_by_label("Name")).to_have_value("Ada")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Create admin").click()
    expect(page.locator(".calm")).to_be_visible()
    assert page.request.get(link).status == 404

    press = "<eventType>IO</eventType><inputIOPortID>2</inputIOPortID>"
    press = f"<EventNotificationAlert>{press}</EventNotificationAlert>"
    page.get_by_role("link", name="Setup").click()
    page.get_by_role("button", name="Show address").click()
    assert page.request.post(page.get_by_label("Address for box").inner_text(), data=press).ok
    page.get_by_label("Name of the place").fill("Gate")
    page.get_by_label("Name of the place").press("Enter")
    expect(page.get_by_text("Gate is now a checkpoint")).to_be_visible()
    assert eventually(lambda: site.items("checkpoints"))[0]["id"] == "gate"
    button(page, "Send a test push").click()
    expect(page.locator("#toast")).to_have_text("The test push was delivered.")
    assert receiver.titles() == ["Maple Court: test push"]

    page.get_by_role("link", name="People").click()
    form = page.locator("form.panel")
    form.get_by_label("Name").fill("Night guard")
    form.get_by_label("Password").fill(PASSWORD)
    button(form, "Add").click()
    expect(page.get_by_role("status")).to_have_text("Night guard can now sign in.")
    guard = signed_in(browser, site, "night guard")
    page.on("dialog", lambda dialog: dialog.accept())
    button(page.get_by_role("row", name="Night guard"), "Remove").click()
    expect(guard.get_by_role("heading", name="Sign in")).to_be_visible()


def test_an_alert_appears_live_chimes_and_is_acknowledged_on_another_screen(install, browser):
    site = install(*FIVE).add_people("guard", "viewer").start()
    guard, viewer = signed_in(browser, site, "guard"), signed_in(browser, site, "viewer")
    viewer.evaluate(f"() => {{ {COUNT_CHIMES} }}")
    viewer.mouse.click(5, 500)
    expect(viewer.get_by_text("All quiet")).to_be_visible()
    site.event(source="<img src=x>", kind="fall")
    for page in (guard, viewer):
        expect(page.locator(".cards h3")).to_have_text("Person has fallen: <img src=x>")
    eventually(lambda: viewer.evaluate("tones") >= 8)
    assert viewer.locator("main button").count() == 0
    button(guard, "Note").click()
    guard.locator("#note").get_by_label("Note").fill("On my way")
    button(guard, "Add note").click()
    expect(viewer.locator("[data-region=needs]")).to_contain_text("On my way")
    button(guard, "Acknowledge").click()
    expect(viewer.locator(".cards .card")).to_have_count(0)
    viewer.get_by_role("link", name="Person has fallen").click()
    expect(viewer.locator(".story")).to_contain_text("guard acknowledged")

    for number in range(3):
        site.event(source=number, kind="intrusion")
    expect(guard.locator(".cards .card")).to_have_count(3)
    button(guard, "Acknowledge all").click()
    button(guard, "Acknowledge them").click()
    expect(guard.locator(".cards .card")).to_have_count(0)


def test_mute_break_and_what_each_role_is_offered(install, browser):
    site = install(*FIVE).add_people("guard", "supervisor").start()
    guard, supervisor = signed_in(browser, site, "guard"), signed_in(browser, site, "supervisor")
    assert guard.evaluate(
        "[...document.querySelectorAll('html, .checkpoints')].every(e => e.scrollHeight <= e.clientHeight)"
    )
    assert button(guard, "Mute").count() == 0
    button(guard, "Break").click()
    expect(supervisor.locator("[data-key=room]")).to_contain_text("On a break")
    button(guard, "End break").click()
    expect(guard.locator("[data-key=room]")).not_to_contain_text("On a break")
    assert button(guard, "Break").count() == 0

    button(supervisor.locator("[data-key=east]"), "Mute").click()
    supervisor.get_by_label("Reason").fill("Painting")
    supervisor.get_by_label("For how long").fill("a while")
    button(supervisor, "Mute it").click()
    expect(supervisor.locator("#mute .problem")).to_contain_text("is not a duration")
    expect(supervisor.get_by_label("Reason")).to_have_value("Painting")
    supervisor.get_by_label("For how long").fill("2h")
    button(supervisor, "Mute it").click()
    expect(guard.locator("[data-key=east]")).to_contain_text("Muted by supervisor: Painting")
    for page, path in [(guard, "/setup"), (supervisor, "/setup"), (supervisor, "/people")]:
        page.goto(site.web + path)
        expect(page.get_by_role("heading", name="Not allowed")).to_be_visible()


def test_the_banner_is_on_every_page_and_goes_by_itself(install, browser):
    site = install(device(name="AI box", silent_after="1s"), checkpoint()).add_people("admin").start()
    page = signed_in(browser, site, "admin")
    for path in ("/", "/report", "/setup", "/people", "/absent", "/history"):
        page.goto(site.web + path)
        expect(page.locator(".banner.blind")).to_contain_text("AI box is silent")
    site.write(device(silent_after="1h"), checkpoint())
    eventually(lambda: site.items("devices")[0]["name"] == "box")
    site.event(kind="heartbeat")
    expect(page.locator(".banner.blind")).to_have_count(0)


@pytest.mark.parametrize("gone", ["timer", "web", "broker"])
def test_a_stale_screen_says_so_and_recovers(install, browser, broker, gone):
    site = install(*FIVE, broker=broker).add_people("guard").start()
    page = signed_in(browser, site, "guard")
    expect(page.get_by_text("All quiet")).to_be_visible()
    broker.kill() if gone == "broker" else site.kill(gone)
    button(page, "Break").click()
    expect(page.locator("#toast")).to_contain_text("Failed")
    expect(page.get_by_text("This screen is not live")).to_be_visible()
    expect(page.get_by_text("All quiet")).to_be_hidden()
    broker.start() if gone == "broker" else site.start(gone)
    expect(page.get_by_text("This screen is not live")).to_be_hidden()
    expect(button(page, "Break")).to_be_visible()


def test_countdowns_follow_the_servers_clock_and_a_login_outlasts_the_browser(install, browser):
    site = install(BOX, checkpoint(threshold="45m30s")).add_people("viewer").start()
    page = signed_in(browser, site, "viewer", timezone_id="America/Lima")
    page.clock.set_system_time("2001-01-01")
    page.reload()
    expect(page.locator(".countdown b")).to_have_text(re.compile("4[45] min"))
    assert max(cookie["expires"] for cookie in page.context.cookies()) > wall_time() / 1000 + 365 * 86400


def test_blocked_sound_is_said(install, browser):
    page = signed_in(browser, install().add_people("viewer").start(), "viewer")
    page.add_init_script(BLOCK_SOUND)
    page.reload()
    page.get_by_text("Sound is blocked").click()
    expect(page.get_by_text("Sound is blocked")).to_be_hidden()


def test_a_supervisor_excuses_a_lapse_and_downloads_the_report(install, browser):
    site = install(device(heartbeat="1h"), checkpoint(threshold="3s")).add_people("supervisor").start()
    eventually(lambda: site.items("lapses"))
    site.event(source="east")
    page = signed_in(browser, site, "supervisor")
    page.get_by_role("link", name="Report").click()
    page.locator(".statements").get_by_role("link").last.click()
    button(page, "Excuse").last.click()
    page.get_by_label("Reason").fill("Flood")
    button(page, "Excuse it").click()
    expect(page.locator(".statements")).to_contain_text("Flood")
    page.get_by_text("More", exact=True).click()
    for name, start, holds in [
        ("PDF", b"%PDF", b""),
        ("CSV: Checkpoints", b"\xef\xbb\xbf", b"east"),
        ("CSV: Lapses", b"\xef\xbb\xbf", b"Flood"),
    ]:
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).click()
        content = download.value.path().read_bytes()
        assert content.startswith(start), name
        assert holds in content, name


@pytest.mark.parametrize(("theme", "width"), [("dark", 1920), ("light", 390)])
def test_every_page_is_accessible_fits_and_logs_no_error(install, browser, theme, width):
    parts = [
        device("dead", silent_after="1s"),
        checkpoint("blind", "dead"),
        checkpoint("late", threshold="1s"),
        job(),
        watcher(),
        target(),
    ]
    site = install(*FIVE, *parts).add_people("admin").start()
    site.event(source="gate", kind="fall")
    site.event(kind="input")
    site.api("checkpoints/west/mute", "POST", json={"for": "1h", "reason": "Works"})
    alert = eventually(lambda: site.items("alerts", rule="patrol"))[0]["id"]
    page = signed_in(browser, site, "admin", width, color_scheme=theme)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    link = AckLinks(site.data).url("", Grant(alert, "phone"), wall_time())
    paths = [
        "/",
        "/history",
        "/history/events",
        "/history/actions",
        f"/alerts/{alert}",
        "/report",
        "/setup",
        "/people",
        "/account",
    ]
    for path in [*paths, link, "/login"]:
        page.goto(site.web + path)
        violations = Axe().run(page).response["violations"]
        serious = [
            (v["id"], [node["html"] for node in v["nodes"]])
            for v in violations
            if v["impact"] in ("serious", "critical")
        ]
        assert serious == [], path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
    assert errors == []
