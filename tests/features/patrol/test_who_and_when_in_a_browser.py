"""What the patrol page does about who has the phone, when a scan was made, and what the guard must know."""

import threading

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support import sites
from tests.support.browser import expect
from tests.support.phones import ServedSite, phone_browser
from tests.support.photos import photograph
from tests.support.story import who
from tests.support.waiting import eventually
from watchclock_shared.features.shifts.messages import SignOff, SignOn
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.time.instants import parse_time
from watchclock_shared.vocabulary import ROLES

ROOF = sites.tagged("roof", "9h", name="Roof door")
LABEL = f"/t/{sites.tag('roof')}"


@pytest.fixture(scope="module")
def browser():
    with phone_browser() as chromium:
        yield chromium


@pytest.fixture
def served(tmp_path, held, browser):
    return lambda *parts, **options: held.enter_context(ServedSite(tmp_path, browser, *parts, **options))


def tap(phone, name):
    phone.page.get_by_role("button", name=name, exact=True).tap()
    return phone


def type_pin(phone, *pins):
    for pin in pins:
        phone.page.locator("[name=pin]").fill(pin)
        tap(phone, "Take the phone")
    return phone


def site_phone(site):
    return tap(site.phone(None).open(site.add_site_phone(Mei="4821", Raj="0707")), "Add it")


def has(phone, name):
    expect(phone.page.locator("#guard")).to_have_text(name)
    return phone


def made_at(site):
    (visit,) = site.items("visits")
    return parse_time(visit["at"], sites.UTC, 0) - sites.START, visit["time_uncertain"]


def test_scans_wait_for_a_wrong_pin_to_be_typed_again_and_otherwise_name_nobody(served):
    site = served(ROOF)
    phone = site_phone(site).says("Who is taking this phone?")
    assert Axe().run(phone.page).response["violations"] == []
    type_pin(tap(phone.lose_signal(), "Mei"), "4821", "4822").says("not the same")
    has(type_pin(phone, "1111", "1111"), "Mei").scan("roof").says("1 waiting")
    phone.find_signal().says("That is not the PIN of Mei")
    assert site.visits() == []
    type_pin(phone, "4821").says("Roof door recorded")

    has(type_pin(tap(tap(phone.lose_signal().sleep("1m"), "Change"), "Raj"), "2222", "2222"), "Raj")
    phone.scan("roof").says("1 waiting")
    has(type_pin(tap(tap(phone, "Change"), "Mei"), "4821", "4821"), "Mei").find_signal()
    expect(phone.page.locator("#waiting")).to_be_empty()
    assert site.visits() == [("roof", "Mei"), ("roof", "Gate phone")]
    has(phone, "Mei")


def test_a_panic_that_is_sent_again_after_his_pin_is_checked_is_still_one(served):
    site = served(ROOF)
    phone = site_phone(site).says("Who is taking this phone?")
    type_pin(tap(phone.lose_signal(), "Mei"), "4821", "4821")
    site.meddle = lambda method, path, body: "lose the reply" if path.endswith("/panic") else "drop"
    phone.hold_panic().says("NOT sent yet").find_signal()
    eventually(lambda: site.items("alerts"))
    site.meddle = lambda method, path, body: "drop" if path.endswith("/panic") else None
    phone.hurry().until("(moveClocks(1000, 1000), !holder.isUnchecked())")
    site.meddle = lambda method, path, body: None
    phone.hurry().until("queue.waiting().length === 0")
    assert [each["title"] for each in site.items("alerts")] == ["Panic: Mei (PIN not checked) needs help"]


def test_a_label_that_opens_with_no_signal_waits_for_the_phone_to_be_taken(served):
    site = served(ROOF, host="localhost")  # which may have a service worker, but can be in no phone's code
    site.do(
        lambda it: it.edit(*map(sites.key, ROLES), ROOF, header=f'{sites.HEADER}url = "http://pc.test"\n')
    )
    phone = site_phone(site).says("Who is taking").until("Boolean(navigator.serviceWorker.controller)")
    phone.lose_signal().open(LABEL).says("That is not recorded yet")
    type_pin(tap(phone, "Raj"), "0707", "0707").says("1 waiting").find_signal().says("Roof door recorded")
    assert site.visits() == [("roof", "Raj")]


@pytest.mark.parametrize("answer", ["refuse({ code: 1 })", "null"], ids=["refused", "no fix"])
def test_a_scan_with_no_position_goes_all_the_same_even_from_a_pocket(served, answer):
    site = served(ROOF, host="localhost")
    site.do(lambda it: it.edit(*map(sites.key, ROLES), ROOF, header=f"{sites.HEADER}location = true\n"))
    phone = site.phone().says("Location is on")
    phone.page.evaluate(f"void (navigator.geolocation.getCurrentPosition = (found, refuse) => {answer})")
    phone.page.evaluate("void (setTimeout = () => {})")  # it would be frozen before any ran
    phone.scan("roof").until("queue.all().length === 1").hide()
    assert [each["position"] for each in eventually(lambda: site.items("visits"))] == [None]


def test_a_label_waits_for_the_phone_to_be_taken_and_signing_off_puts_it_down(served):
    site = served(ROOF)
    phone = site_phone(site).says("Who is taking").open(LABEL).says("Roof door is not recorded yet")
    type_pin(tap(phone, "Raj"), "0707").says("Roof door recorded")
    phone.page.get_by_role("link", name="Sign on or off").tap()
    tap(phone, "Accept and sign on").page.get_by_text("Sign off…").tap()
    tap(phone, "Sign off")
    expect(phone.page.locator("#taking")).to_be_visible()
    tap(phone, "Go on with no name").says("Scans have no name")
    assert site.visits() == [("roof", "Raj")]


@pytest.mark.parametrize("whose", ["the site's", "a guard's"])
def test_a_slow_answer_to_another_tab_does_not_bring_back_the_last_guard(served, whose):
    site = served(ROOF)
    is_the_sites = whose == "the site's"
    phone = type_pin(tap(site_phone(site), "Mei"), "4821") if is_the_sites else site.phone("Aisha")
    phone.until("link.status === 'connected' && !holder.isUnchecked() && !holder.isNobody()")
    other = phone.new_tab()
    is_held, let_go = threading.Event(), threading.Event()
    site.callback(let_go.set)
    site.delay = lambda path: "slow" in path and (is_held.set(), let_go.wait())
    other.page.evaluate("link.question = () => ({ slow: 1 }); link.refresh().then(link.refresh); null")
    assert is_held.wait(20)
    if is_the_sites:
        type_pin(tap(tap(phone, "Change"), "Raj"), "0707")
    else:
        tap(phone, "Change").sign_in("Ben")
    newcomer = "Raj" if is_the_sites else "Ben"
    has(phone, newcomer).until("link.status === 'connected' && !holder.isUnchecked()")
    site.is_cut = True
    let_go.set()
    expect(other.page.locator("#signal")).to_have_text("No signal")
    has(other, newcomer).scan("roof").find_signal().says("Roof door recorded")
    assert site.visits() == [("roof", newcomer)]
    assert phone.page.evaluate("fetch('/patrol/state').then((it) => it.json())")["guard"]["name"] == newcomer


def test_a_phone_that_hears_that_it_is_signed_out_offers_nothing_in_the_guards_name(served):
    site = served(ROOF)
    phone = site.phone("Aisha")
    site.do(lambda web: web.signed_in("Ada").submit("/people", do="remove", name="Aisha"))
    has(phone.hurry().says("You are signed out"), "Patrol")
    expect(phone.page.locator("#controls")).to_be_hidden()


def test_an_honest_scan_after_a_flat_battery_is_kept_at_its_time(served):
    site = served(ROOF)
    phone = site.phone().lose_signal()
    phone.open("/static/patrol.css?" + phone.page.evaluate("link.edition"))
    site.pass_time("2h")
    phone.page.evaluate(f"moveClocks(0, {-365 * DAY})")
    phone.open().scan("roof").says("1 waiting").sleep("10m").find_signal().says("Its time is uncertain")
    assert made_at(site) == (pytest.approx(2 * HOUR, abs=30 * SECOND), True)


def test_an_older_tab_that_was_suspended_does_not_move_a_scan(served):
    site = served(ROOF)
    older = site.phone()
    phone = older.new_tab().lose_signal()
    devtools = older.page.context.new_cdp_session(older.page)
    # Every tab of a headless browser is in view, but a real one is hidden before it is frozen.
    older.hide()
    devtools.send("Page.setWebLifecycleState", {"state": "frozen"})
    phone.sleep("20m").scan("roof").says("1 waiting").sleep("10m")
    devtools.send("Page.setWebLifecycleState", {"state": "active"})
    older.hide(False).says("1 waiting")
    phone.find_signal().says("Roof door recorded")
    assert made_at(site) == (pytest.approx(20 * MINUTE, abs=30 * SECOND), False)


def test_what_the_released_page_left_waiting_is_sent_with_its_name_and_time(served):
    site = served(ROOF)
    phone = site.phone().lose_signal().sleep("20m").scan("roof").says("1 waiting")
    phone.page.evaluate("""async () => {
      const opening = indexedDB.open("patrol");
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const made = { total: 1, filled: 0, breaks: 0, contact: null };
      opening.result.transaction("items", "readwrite").objectStore("items").put({ ...queue.all()[0], made });
      await queue.load();
    }""")
    phone.sleep("10m").find_signal().says("Roof door recorded")
    assert made_at(site)[0] == pytest.approx(20 * MINUTE, abs=30 * SECOND)


@pytest.mark.parametrize("answer", ["Yes", "No"])
def test_a_label_that_the_browser_reloads_later_needs_a_tap(served, answer):
    site = served(ROOF)
    phone = site.phone()
    site.is_cut = True
    with pytest.raises(Exception, match="ERR_"):
        phone.open(LABEL)
    phone.page.wait_for_url("chrome-error://chromewebdata/")
    site.pass_time("3h")
    site.is_cut = False
    phone.page.reload()
    phone.says("Are you at Roof door now?").sleep("10m")
    assert site.visits() == []
    tap(phone, answer)
    if answer == "Yes":
        phone.says("Roof door recorded")
        assert made_at(site)[0] == pytest.approx(190 * MINUTE, abs=30 * SECOND)
    else:
        expect(phone.page.locator("#label")).to_be_empty()
        assert phone.page.evaluate("queue.all()") == []


def test_a_link_asks_for_a_photograph_where_one_is_required(served):
    site = served(ROOF + "photo_required = true\n")
    phone = site.phone().open(LABEL).says("Roof door needs a photograph")
    phone.scan("roof").says("Roof door recorded")
    assert [each["proof"] for each in site.items("visits")] == ["photo"]


def test_each_lone_worker_is_asked_only_for_his_own_check_and_told_of_an_alert(served):
    site = served(ROOF, sites.welfare("gate", name="Gate"), sites.welfare("tower", name="Tower"))
    aisha, ben = site.phone("Aisha"), site.phone("Ben")
    aisha.page.get_by_role("button", name="I'm OK Gate").tap()
    aisha.says("I'm OK recorded")
    ben.hurry().page.get_by_role("button", name="I'm OK Tower").tap()
    ben.says("I'm OK recorded").sleep("20m").scan("roof").says("Roof door recorded")
    assert ("tower", "Ben") in site.visits()
    ben.sleep("11m").says("No word from Aisha")
    expect(ben.page.locator("#welfare")).not_to_contain_text("Tap now")
    aisha.hurry().says("An alert has gone out")

    ben.page.get_by_role("button", name="Take over").tap()
    tap(ben, "Take it over")
    aisha.hurry().says("Gate: with Ben")
    assert [each["reason"] for each in site.items("alerts")] == ["visited"]


def test_he_gets_a_late_note_and_is_asked_if_he_is_staying(served):
    site = served(ROOF)
    signature = {"author": "Mei", "author_id": who("Mei").id, "role": "guard"}
    site.do(lambda web: web.ask(SignOn(id="on", **signature)))
    phone = tap(site.phone("Aisha").open("/shift"), "Accept and sign on")
    phone.says("Aisha is signed on").open().says("Signed on since").sleep("10m")
    note = "The pump room floods. " * 20 + "Wear boots."
    site.do(lambda web: web.ask(SignOff(note, id="off", **signature)))
    tap(phone.hurry().says(note), "Got it")
    expect(phone.main).not_to_contain_text("Wear boots")

    tap(phone.sleep("8h40m").says("signed off at 19:00").lose_signal(), "I'm staying").says("Signed on since")
    phone.sleep("30m").find_signal().says("Staying on recorded")
    assert [each["to"] for each in site.items("shifts") if each["by"] == "Aisha"] == [None]


def test_with_no_signal_a_round_that_was_not_walked_is_not_called_done(served):
    site = served(sites.tagged("roof", None), sites.route(checkpoints=["roof"], every="1h", within="20m"))
    phone = site.phone().scan("roof").says("Round done").sleep("61m").says("0 of 1")
    phone.lose_signal().sleep("58m").says("The next round opens at 12:00")
    expect(phone.main).not_to_contain_text("Round done")
    phone.sleep("5m").says("A round opened at 12:00")


def test_he_opens_and_corrects_his_own_entry(served):
    site = served(ROOF)
    phone = site.phone()
    for button, text in [("Write entry", "Gate 2 is open"), ("Correct", "Gate 3 is open")]:
        phone.page.evaluate("moveClocks(1000, 1000)")
        tap(phone, button).page.get_by_label("What happened").fill(text)
        phone.page.evaluate("moveClocks(1000, 1000)")
        tap(phone, "Save entry").says(f". {text}")
    assert [each["corrects"] for each in site.items("entries")] == [None, 1]
    phone.page.get_by_role("link", name="1. Gate 2 is open").tap()
    phone.says("Corrected by entry 2")


def test_the_page_names_each_trouble_once(served):
    site = served(ROOF, sites.device(heartbeat="30s", name="Lobby box"))
    site.do(lambda web: web.beating.clear())
    phone = site.phone().sleep("5m").says("Lobby box is silent").lose_signal()
    phone.page.evaluate("Object.defineProperty(navigator.connection, 'type', { value: 'cellular' })")
    for count in range(1, 5):
        phone.photograph(photograph(size=(320, 240), seed=count)).says(f"{count} waiting")
    phone.says("using mobile data").find_signal().says("4 scans, 10:05 to 10:05, did not count")
    expect(tap(phone, "Got it").page.locator("#refused")).to_be_empty()

    phone.page.evaluate("delete document.hidden")  # which `sleep` has pinned
    phone.page.evaluate("document.querySelector('#scan input').dispatchEvent(new Event('click'))")
    phone.open().says("The phone closed this page while the camera was open")
