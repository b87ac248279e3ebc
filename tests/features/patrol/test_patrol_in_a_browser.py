"""A guard's night with his phone, on plain HTTP and a Wi-Fi that cannot be relied on."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support import sites
from tests.support.browser import expect
from tests.support.phones import ServedSite, phone_browser
from tests.support.photos import photograph
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.time.instants import parse_time

POINTS = [sites.tagged("roof", name="Roof door"), sites.tagged("pump", "70m", name="Pump room")]
JSON = [("Content-Type", "application/json")]


@pytest.fixture(scope="module")
def browser():
    with phone_browser() as chromium:
        yield chromium


@pytest.fixture
def served(tmp_path, held, browser):
    return lambda *parts, **options: held.enter_context(ServedSite(tmp_path, browser, *parts, **options))


def instant(text):
    return parse_time(text, sites.UTC, 0)


def minutes_late(visit):
    return round((instant(visit["received_at"]) - instant(visit["at"])) / MINUTE)


def posts(site):
    return [path for method, path, _, _ in site.requests if method == "POST" and path.startswith("/api/")]


def all_is_sent(phone):
    expect(phone.page.locator("#waiting")).to_be_empty()


def test_a_round_of_tags_and_buttons_is_done_by_name_though_half_of_it_had_no_signal(served):
    site = served(
        sites.device(heartbeat="30s"),
        sites.route_points("lobby", "gate"),
        sites.tagged("roof", None, name="Roof door"),
        sites.tagged("pump", None, name="Pump room"),
        sites.tagged("bins", None, name="Bin store"),
        sites.route(checkpoints=["roof", "lobby", "pump", "gate", "bins"], every="2h", within="45m"),
    )
    office = site.phone(None, viewport={"width": 1200, "height": 900}, is_mobile=False)
    office.open("/login?next=/labels").sign_in("Ada")
    office.page.emulate_media(media="print")
    labels = {
        name: office.page.locator(f"[data-checkpoint={name}]").screenshot(type="jpeg")
        for name in ("roof", "pump", "bins")
    }
    office.page.emulate_media(media="screen")
    phone = site.phone("Aisha")
    assert phone.page.evaluate("isSecureContext") is False
    next_point = phone.page.locator(".next .name")

    expect(next_point).to_have_text("Roof door")
    phone.sleep("90s").photograph(labels["roof"]).says("Roof door recorded")
    expect(next_point).to_have_text("lobby")
    site.do(lambda story: story.visit("lobby"))
    phone.sleep("2m").says("2 of 5")

    phone.lose_signal().photograph(labels["pump"]).says("1 waiting to be sent")
    phone.sleep("3m").reopen().says("1 waiting to be sent").says("2 of 5")
    expect(next_point).to_have_text("gate")
    site.do(lambda story: story.visit("gate"))
    phone.sleep("3m").photograph(labels["bins"]).says("2 waiting to be sent")
    phone.sleep("4m").find_signal().says("Round done")

    (walked,) = site.items("rounds", to="2026-03-09T11:00:00+08:00")
    assert walked["verdict"] == "done"
    assert [point["by"] for point in walked["points"]] == ["Aisha", None, "Aisha", None, "Aisha"]
    scans = {each["checkpoint"]: minutes_late(each) for each in site.items("visits") if each["by"]}
    assert scans == {"roof": 0, "pump": 10, "bins": 4}
    office.open(f"/rounds/{walked['id']}")
    for name, scanned in [("Pump room", "10:03"), ("Bin store", "10:09")]:
        row = office.main.locator("li, tr").filter(has_text=name).first
        for words in ("Aisha", scanned, "10:13"):
            expect(row).to_contain_text(words)


def test_a_scan_is_kept_through_every_answer_that_is_not_watchclocks_last_word(served):
    site = served(*POINTS)
    phone = site.phone()
    answers = [
        (503, JSON, b'{"error": "Watchclock cannot store this now"}'),
        (200, [("Content-Type", "text/html")], b"<h1>Welcome to the hotel's Wi-Fi</h1>"),
        (200, JSON, b'{"captive": true}'),
        (404, [("Content-Type", "text/html")], b"<h1>A proxy has no such page</h1>"),
        (400, JSON, b'{"error": "This page is out of date; reload it and try again"}'),
        (401, JSON, b'{"error": "Sign in"}'),
        "drop",
        "hang",
        "lose the reply",
    ]

    def meddle(method, path, body):
        return answers.pop(0) if method == "POST" and answers else None

    site.meddle = meddle
    phone.page.evaluate("setInterval(() => moveClocks(4000, 4000), 300)")
    phone.scan("roof")
    while len(answers) > 3:
        phone.says("1 waiting to be sent")
    phone.page.evaluate("isImpatient = true")
    while answers:
        phone.page.wait_for_timeout(20)
    phone.page.evaluate("isImpatient = false")
    phone.says("Roof door recorded")
    assert len(posts(site)) >= 2
    assert site.visits() == [("roof", "Aisha")]


def test_a_bad_item_holds_up_no_other_and_its_refusal_stays_until_it_is_read(served):
    site = served(*POINTS)
    phone = site.phone().lose_signal()
    phone.photograph(b"this one breaks the server").says("1 waiting")
    phone.photograph(photograph(size=(320, 240))).says("2 waiting")
    phone.scan("elsewhere").says("3 waiting")
    phone.photograph(b"not a picture").says("4 waiting")
    phone.scan("roof").says("5 waiting")
    site.meddle = lambda method, path, body: (500, [], b"") if b"breaks the server" in body else None
    phone.find_signal().says("Roof door recorded").says("1 waiting")

    refusals = phone.reopen().says("No code can be read").page.get_by_role("button", name="Got it")
    for left in (3, 2, 1):
        expect(refusals).to_have_count(left)
        refusals.first.tap()
    expect(refusals).to_have_count(0)
    phone.says("1 waiting")
    assert site.visits() == [("roof", "Aisha")]


def test_a_scan_outlasts_a_sign_in_and_stays_with_the_guard_who_made_it(served):
    site = served(*POINTS)
    phone = site.phone("Aisha").lose_signal().scan("roof").says("1 waiting")
    phone.page.context.clear_cookies()
    phone.find_signal().says("You are signed out").says("1 waiting")

    # Ben signs in, and is out of range again before the patrol page has heard of him.
    phone.open("/login?next=/account").sign_in("Ben")
    expect(phone.page.locator("header")).to_contain_text("Ben")
    site.is_cut = True
    phone.open().says("Scan (Aisha)").scan("pump").says("2 waiting")
    all_is_sent(phone.find_signal())
    assert sorted(site.visits()) == [("pump", "Ben"), ("roof", "Aisha")]


def test_with_the_broker_down_he_still_scans_and_is_sent_on(served):
    site = served(*POINTS)
    phone = site.phone().sleep("20m30s")
    phone.page.evaluate("link.refresh().then(link.refresh)")
    site.do(lambda story: story.web.host.bus.stop())
    phone.reopen().scan("roof").says("Roof door recorded").says("Next, as of 10:20")
    expect(phone.page.locator("#signal")).to_have_text("Not live")
    expect(phone.page.locator(".next .name")).to_have_text("Pump room")


def test_two_tabs_share_one_queue(served):
    site = served(*POINTS)
    first = site.phone()
    second = first.new_tab()
    first.lose_signal().scan("roof")
    second.scan("pump").says("2 waiting")
    first.says("2 waiting").find_signal()
    all_is_sent(second.hurry())
    all_is_sent(first)
    assert sorted(site.visits()) == [("pump", "Aisha"), ("roof", "Aisha")]


def test_a_full_queue_keeps_the_old_and_a_full_phone_still_calls_for_help(served):
    site = served(*POINTS)
    phone = site.phone().lose_signal().scan("roof").says("1 waiting")
    phone.page.evaluate("""async () => {
      const opening = indexedDB.open("patrol");
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const items = opening.result.transaction("items", "readwrite").objectStore("items");
      for (let id = 1; id < queue.MOST_WAITING; id++) items.put({ ...queue.all()[0], id });
      await queue.load();
      IDBObjectStore.prototype.put = () => { throw new DOMException("", "QuotaExceededError") };
    }""")
    phone.scan("pump").says("That scan was not kept").says("300 waiting")
    site.meddle = lambda method, path, body: "hang" if path == "/api/v1/scans" else None
    phone.hold_panic().says("Panic NOT sent yet").find_signal().says("Panic alert raised").says("300 waiting")


@pytest.mark.parametrize(
    "before, after, is_closed",
    [(0, 3 * DAY, False), (0, -HOUR, True), (2 * HOUR, 0, False)],
    ids=["forward in its sleep", "back while the page is closed", "forward before the scan"],
)
def test_setting_the_phones_clock_does_not_move_a_scan(served, before, after, is_closed):
    site = served(*POINTS)
    phone = site.phone().lose_signal().sleep("20m", calendar_by=before).scan("roof").says("1 waiting")
    phone.page.evaluate(f"moveClocks(0, {5 * HOUR})")  # and once more, in plain view
    phone.sleep("10m", calendar_by=0 if is_closed else after)
    if is_closed:
        phone.open("/static/patrol.css?" + phone.page.evaluate("link.edition"))
        phone.page.evaluate(f"moveClocks(0, {after})")
        phone.open().says("1 waiting")
    phone.find_signal().says("Roof door recorded")
    (visit,) = site.items("visits")
    assert abs(instant(visit["at"]) - (sites.START + 20 * MINUTE)) < 30 * SECOND


def test_a_panic_goes_first_and_the_page_says_how_far_it_has_got(served):
    site = served(*POINTS)
    phone = site.phone().lose_signal().scan("roof").says("1 waiting")
    phone.page.locator("#panic").tap()
    phone.page.get_by_role("button", name="Cancel").tap()
    expect(phone.page.locator("#panic-status")).to_be_empty()

    phone.hold_panic().says("Panic NOT sent yet")
    site.meddle = lambda method, path, body: (
        "drop" if path.startswith(("/patrol/state", "/api/v1/scans")) else None
    )
    phone.find_signal().says("Panic stored, but no alert yet").says("1 waiting")
    site.meddle = lambda method, path, body: None
    phone.hurry().says("Nobody has acknowledged it yet")
    (alert,) = site.items("alerts", rule="panic")
    site.acknowledge(alert, "Sam")
    phone.hurry().says("Panic acknowledged by Sam")

    phone.sleep("1m").page.locator("#panic").focus()
    for key in ("Enter", "Shift+Tab", "Enter"):
        phone.page.keyboard.press(key)
    phone.says("Nobody has acknowledged it yet")
    assert len(site.items("alerts", rule="panic")) == 2


def test_a_lone_worker_is_reminded_even_with_no_signal(served):
    site = served(*POINTS, sites.welfare(threshold="30m"))
    phone = site.phone(color_scheme="dark")
    button = phone.page.get_by_role("button", name="I'm OK")
    expect(button).to_contain_text("Due by 10:30")
    assert phone.page.evaluate("buzzes") == []
    phone.lose_signal().sleep("25m30s")
    expect(button).to_contain_text("Tap now")
    assert len(phone.page.evaluate("buzzes")) == 1
    assert Axe().run(phone.page).response["violations"] == []

    button.dblclick()
    expect(button).to_contain_text("Not sent yet")
    phone.find_signal().says("I'm OK recorded")
    expect(button).to_contain_text("Due by 10:55")
    assert site.visits() == [("lone", "Aisha")]


def test_a_labels_address_leads_through_sign_in_and_is_one_scan(served):
    site = served(*POINTS)
    site.pass_time("20m")
    phone = site.phone(None).open(f"/t/{sites.tag('roof')}")
    assert "roof" not in (phone.page.url + phone.page.content()).lower()
    site.pass_time("1m")
    phone.sign_in("Aisha").says("Roof door recorded").says("At 10:20")
    expect(phone.page.locator(".next .name")).to_have_text("Pump room")
    expect(phone.page.get_by_role("button", name="I'm OK")).to_have_count(0)

    ticket_path = next(path for _, path, _, _ in site.requests if path.startswith("/patrol/scanned"))
    phone.page.wait_for_function("() => kept.get('copy') === link.edition")  # it reloads once, for a copy
    phone.sleep("20m").open(ticket_path).says("Roof door recorded").says("At 10:20")
    phone.page.reload()
    phone.says("Roof door recorded")
    assert site.visits() == [("roof", "Aisha")]
    on_the_phone = json.dumps(phone.page.evaluate("[queue.all(), { ...localStorage }]"))
    after_the_label = [(path, str(headers), body) for _, path, headers, body in site.requests[1:]]
    assert sites.tag("roof") not in on_the_phone + phone.page.content() + repr(after_the_label)


def test_in_a_secure_context_it_installs_and_reloads_with_no_signal(served):
    site = served(*POINTS, host="localhost")
    phone = site.phone()
    phone.page.evaluate("navigator.serviceWorker.ready.then(() => null)")
    devtools = phone.page.context.new_cdp_session(phone.page)
    obstacles = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {each["errorId"] for each in obstacles} <= {"in-incognito"}
    devtools.send("Network.clearBrowserCache")
    phone.lose_signal().scan("roof").says("1 waiting").page.reload()
    phone.says("1 waiting").find_signal().says("Roof door recorded")
