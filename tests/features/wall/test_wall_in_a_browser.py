"""A guard's night at the wall of a large site. The tests share one installation and one Chromium."""

import re
from contextlib import ExitStack
from itertools import count
from zoneinfo import ZoneInfo

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.browser import NOTE_SOFT_TONES, chromium, expect, signed_in
from tests.support.installation import Installation
from tests.support.sites import checkpoint, device, route, route_points, target
from tests.support.waiting import eventually
from watchclock_shared.features.alerts.links import AckLinks, Grant
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.instants import local, rfc3339

WALL = {"width": 1920, "height": 1080}
PHONE = {"width": 390, "height": 844}
NAMES = [
    f"Block {block} basement car park level {level}, stairwell door {door}"
    for block in "ABCDEF"
    for level in (1, 2, 3)
    for door in range(1, 11)
]
COUNT_CHIMES = """() => { window.tones = 0; const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (at) { tones++; start.call(this, at) } }"""
PLACES = (f"Place {number}" for number in count())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    parts = [
        device(silent_after="1d"),
        *(checkpoint(f"p{number}", name=name, area=name[:7]) for number, name in enumerate(NAMES)),
        checkpoint("room", name="Guard room", rule="post", threshold="10m", break_="15m"),
        target(rules="job", role="supervisor"),
    ]
    with Installation(tmp_path_factory.mktemp("site"), *parts) as installation:
        yield installation.add_people("supervisor").start()


@pytest.fixture(scope="module")
def signed_in_page(site):
    with chromium() as browser:
        yield signed_in(browser, site, "supervisor")


@pytest.fixture
def page(site, signed_in_page):
    waiting = [alert["id"] for alert in site.items("alerts", status="open")]
    site.api("alerts/ack", "POST", json={"ids": waiting})
    signed_in_page.set_viewport_size(WALL)
    signed_in_page.goto(site.web)
    return signed_in_page


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def alarm(site, kind="fall"):
    """A new alert, as the API has it."""
    place = next(PLACES)
    site.event(source=place, kind=kind)
    return eventually(lambda: site.items("alerts", subject=f"box/{place.lower()}/{kind}"))[0]


def notes(site, alert):
    return [each["note"] for each in site.api(f"alerts/{alert['id']}").json()["responses"]]


def slow_double_tap(page, control):
    """Slow enough for the page to have changed under the finger."""
    control.click()
    page.wait_for_timeout(250)
    page.mouse.down()
    page.mouse.up()


def test_all_180_are_in_view_and_told_apart(page):
    marks = page.locator(".mark")
    assert marks.evaluate_all("all => all.map(each => each.title.split(':')[0])") == NAMES
    expect(marks.last).to_be_in_viewport(ratio=1)
    expect(button(page, "Break")).to_be_in_viewport(ratio=1)
    expect(page.locator(".family").last.locator("h4")).to_have_text(
        "basement car park level 3, stairwell door"
    )
    expect(marks.last).to_have_text("10")
    expect(marks.last).to_have_attribute("href", "/checkpoints/p179")
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []


def test_a_checkpoint_is_found_and_muted_and_shows_by_whom(page):
    page.get_by_label("Find a checkpoint").fill("stairwell door 10")
    page.keyboard.press("Enter")
    expect(page.locator(".point")).to_have_count(18)
    tile = page.locator(".point[data-key=p179]")
    button(tile, "Mute").dblclick()
    page.get_by_label("Reason").fill("Contractors are repainting the whole stairwell until the morning")
    button(page, "Mute it").dblclick()
    expect(tile).to_contain_text("Muted by supervisor: Contractors")
    page.get_by_role("link", name="Show the whole site").click()
    expect(page.locator(".mark.muted")).to_have_count(1)


def test_a_note_from_the_phone_stays_on_the_wall_and_a_reload_repeats_nothing(site, page):
    alert = alarm(site)
    phone = page.context.browser.new_page(viewport=PHONE)
    phone.goto(AckLinks(site.data).url(site.web, Grant(alert["id"], "phone"), wall_time()))
    site.api(f"alerts/{alert['id']}/ack", "POST", role="guard", json={})
    phone.get_by_label("Note").fill("Ambulance called")
    button(phone, "Acknowledge").click()
    expect(phone.get_by_role("status")).to_be_visible()
    phone.reload()
    for screen in (phone, page.locator(f".handled [data-key='{alert['id']}']")):
        lines = screen.locator(".responses li")
        expect(lines).to_contain_text(["guard acknowledged", "phone (by link) acknowledged"])
        expect(lines.last).to_contain_text("Ambulance called")
        expect(lines.last).to_be_in_viewport()
    assert notes(site, alert) == [None, "Ambulance called"]
    phone.close()


def test_a_double_tap_starts_a_break_and_acknowledges_one_alert(site, page):
    slow_double_tap(page, button(page, "Break"))
    expect(button(page, "End break")).to_be_enabled()
    older = alarm(site)
    alarm(site)
    expect(page.locator(".cards .card")).to_have_count(2)
    slow_double_tap(page, button(page, "Acknowledge").first)
    expect(page.locator(".cards .card")).to_have_count(1)
    expect(button(page, "Acknowledge")).to_be_enabled()
    assert notes(site, older) == []


def test_a_fall_and_not_live_are_seen_wherever_the_wall_was_scrolled_to(site, page):
    for _ in range(8):
        alarm(site, "intrusion")
    expect(page.locator(".cards .card")).to_have_count(8)
    page.locator(".cards .card").last.hover()
    expect(page.locator(".cards .card").first).not_to_be_in_viewport()
    expect(page.get_by_role("link", name=alarm(site)["title"])).to_be_in_viewport()
    expect(page.locator(".alarm")).to_be_hidden()

    page.set_viewport_size(PHONE)
    page.locator(".mark").last.scroll_into_view_if_needed()
    title = alarm(site)["title"]
    expect(page.locator(".alarm")).to_contain_text(title)
    expect(page.locator(".alarm")).to_be_in_viewport(ratio=1)
    page.evaluate("() => { document.body.dataset.fresh = 0 }")
    expect(page.get_by_text("This screen is not live")).to_be_in_viewport()


def test_long_notes_leave_the_buttons_in_view_and_a_dialog_hides_nothing_urgent(site, page):
    first = alarm(site, "intrusion")
    for number in range(3):
        site.api(f"alerts/{first['id']}/notes", "POST", json={"note": f"Note {number} goes on. " * 60})
    card = page.locator(".cards .card").first
    expect(card).to_contain_text("Note 2")
    expect(button(card, "Acknowledge")).to_be_in_viewport(ratio=1)
    button(card, "Note").click()

    page.set_viewport_size({"width": 360, "height": 600})
    title = alarm(site)["title"]
    expect(page.locator(".alarm")).to_be_in_viewport(ratio=1)
    page.evaluate("() => { document.body.dataset.fresh = 0 }")
    expect(page).to_have_title(re.compile(f"NOT LIVE · CRITICAL: {title} · Wall"))

    def is_between_them():
        above, dialog, below = (
            page.locator(each).bounding_box() for each in ("#stale", "dialog[open]", ".alarm")
        )
        return above["y"] + above["height"] <= dialog["y"] <= below["y"] - dialog["height"]

    eventually(is_between_them)


def test_a_button_works_with_eight_walls_open_and_each_stays_live(site, page):
    with ExitStack() as opened:
        tabs = [opened.enter_context(page.context.new_page()) for _ in range(7)]
        for tab in tabs:
            tab.goto(site.web)
        alert = alarm(site)
        for tab in (page, *tabs):
            expect(tab.locator(".cards").first).to_contain_text(alert["title"])
        button(tabs[-1], "Acknowledge").click()
        expect(page.locator(".handled")).to_contain_text(alert["title"])


@pytest.mark.parametrize("in_the_background", [False, True])
def test_another_page_shows_and_sounds_a_fall(site, page, in_the_background):
    page.get_by_role("link", name="History").click()
    page.get_by_role("heading", level=1).click()
    page.evaluate(COUNT_CHIMES)
    if in_the_background:
        with page.expect_response("**/stream"):
            page.evaluate("""() => { Object.defineProperty(document, "hidden", { value: true });
              document.dispatchEvent(new Event("visibilitychange")) }""")
    title = alarm(site)["title"]
    expect(page.locator(".alarm")).to_contain_text(title)
    eventually(lambda: page.evaluate("tones") >= 4)


def test_an_alerts_page_is_live_and_a_note_being_typed_survives(site, page):
    alert = alarm(site, "intrusion")
    page.goto(f"{site.web}/alerts/{alert['id']}")
    button(page, "Note").click()
    page.keyboard.type("Only a ")
    site.api(f"alerts/{alert['id']}/notes", "POST", role="guard", json={"note": "Looking"})
    expect(page.locator(".story")).to_contain_text("Looking")
    title = alarm(site)["title"]
    expect(page.locator(".alarm")).to_contain_text(title)
    page.keyboard.type("fox")
    button(page, "Acknowledge with note").click()
    expect(page.locator(".card")).to_contain_text("Acknowledged by supervisor")
    assert notes(site, alert) == ["Looking", "Only a fox"]


def test_history_answers_what_happened_at_one_door_on_a_phone(site, page):
    now = wall_time()
    for source, minutes_ago in [("p0", 30), ("p9", 31), ("p0", 300)]:
        assert site.event(source=source, time=rfc3339(now - minutes_ago * 60_000)).ok
    eventually(lambda: len(site.items("visits", checkpoint="p0")) == 2)
    page.set_viewport_size(PHONE)
    page.get_by_role("link", name="History").click()
    page.get_by_label("Checkpoint").select_option(label=NAMES[0])
    page.get_by_label("From").fill(f"{local(now - 3_600_000, ZoneInfo('Asia/Singapore')):%Y-%m-%dT%H:%M}")
    button(page, "Filter").click()
    page.get_by_role("link", name="Visits").click()
    expect(page.locator(".timeline > li")).to_have_count(1)
    expect(page.locator(".timeline")).to_contain_text("It arrived late")
    page.locator(".timeline").get_by_role("link", name=NAMES[0]).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(NAMES[0])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert Axe().run(page).violations_count == 0


@pytest.fixture
def with_a_route(site):
    before = site.config.read_text()
    site.config.write_text(before + route_points() + route(name="Night round", every="6s"))
    eventually(lambda: site.items("routes"))
    yield
    site.config.write_text(before)
    eventually(lambda: not site.items("routes"))


def test_a_round_chimes_softly_once_and_its_route_and_a_point_are_muted(site, page, with_a_route):
    card = page.locator(".route")
    expect(card).to_contain_text("0 of 3 points")
    page.add_init_script(NOTE_SOFT_TONES)
    card.get_by_role("link", name="Night round").click()
    page.get_by_text("Showing only").click()
    at_load = page.evaluate("openedAtLoad")
    eventually(lambda: page.evaluate("soft.length"))

    button(card, "Mute east").dblclick()
    page.get_by_label("Reason").fill("Wet paint")
    button(page, "Mute it").click()
    expect(card.locator(".stop.muted")).to_contain_text("by supervisor: Wet paint")
    button(card, "Mute route").click()
    page.get_by_label("Why").fill("Storm")
    button(page, "Mute the route").dblclick()
    expect(card).to_contain_text("Muted by supervisor")
    tones = page.evaluate("soft")
    assert min(tones) > at_load > 0
    assert {tones.count(opening) for opening in tones} == {3}
    assert Axe().run(page).violations_count == 0

    button(card, "Unmute route").click()
    button(card, "Unmute east").click()
    expect(card).not_to_contain_text("Muted")
