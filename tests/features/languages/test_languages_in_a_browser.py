"""Patrol in the language of whoever has the phone, with a signal or with none."""

import pytest

from tests.support import sites
from tests.support.browser import expect
from tests.support.languages import PSEUDO, english_in
from tests.support.phones import ServedSite, phone_browser
from tests.support.waiting import eventually
from watchclock_shared.text.language import say, speaking

ALL_WORDS = """document.querySelector("noscript")?.remove(); [document.title, document.body.textContent,
  ...[...document.querySelectorAll("[aria-label]")].map((each) => each.ariaLabel)].join("\\n")"""


@pytest.fixture
def served(tmp_path, held):
    browser = held.enter_context(phone_browser())
    return lambda *parts: held.enter_context(ServedSite(tmp_path, browser, *parts))


def said(code, english):
    with speaking(code):
        return say(english)


def tap(phone, name):
    phone.page.get_by_role("button", name=name, exact=True).tap()


def choose(phone, own_name):
    phone.page.locator("#language").tap()
    tap(phone, own_name)


def take(phone, name, *pins):
    tap(phone, name)
    for pin in pins:
        phone.page.locator("[name=pin]").fill(pin)
        phone.page.locator("#taking .primary.large").tap()
    expect(phone.page.locator("#guard")).to_have_text(name)


def speaks(phone, code):
    expect(phone.page.locator("html")).to_have_attribute("lang", code)
    expect(phone.page.locator("#scan")).to_contain_text(said(code, "Scan"))


def test_a_passed_phone_follows_whoever_holds_it_even_with_no_signal(served):
    site = served(sites.tagged())
    phone = site.phone(None).open(site.add_site_phone(Mei="4821", Raj="0707"))
    tap(phone, "Add it")
    take(phone, "Mei", "4821")
    choose(phone, "简体中文")
    speaks(phone, "zh")
    eventually(lambda: any(path == "/patrol/language" for _, path, *_ in site.requests))

    site.is_cut = True
    phone.reopen().page.locator("#change").tap()
    take(phone, "Raj", "0707", "0707")
    speaks(phone, "en")
    choose(phone, "العربية")
    expect(phone.page.locator("html")).to_have_attribute("dir", "rtl")
    phone.reopen().hold_panic().says(said("ar", "Panic NOT sent yet"))
    phone.find_signal()
    eventually(
        lambda: (
            site.do(lambda it: {each.name: each.language for each in it._accounts.people()})["Raj"] == "ar"
        )
    )
    phone.page.locator("#change").tap()
    take(phone, "Mei", "4821")
    speaks(phone, "zh")


def test_patrol_and_a_live_wall_have_no_english_in_the_pseudo_language(pseudo, served):
    site = served(
        sites.tagged("roof", None, name="Крыша"),
        sites.tagged("gate", name="Ворота"),
        sites.welfare(name="Один"),
        sites.route(name="Обход", checkpoints=["roof"], every="1h"),
    )
    phone = site.phone()
    choose(phone, "Ψευδο")
    seen = []

    def look(ready):
        expect(phone.page.locator(ready).first).to_be_visible()
        seen.append(phone.page.evaluate(ALL_WORDS))

    look("#walk p")
    site.pass_time("70m")
    phone.hurry().scan("gate")
    look("#latest p")
    site.is_cut = True
    phone.scan("roof").hold_panic()
    look("#panic-status p")
    phone.page.locator("#write").tap()
    phone.page.locator("#entry textarea").fill("Дверь")
    phone.page.evaluate("moveClocks(1000, 1000)")  # or it would be half of a double tap
    phone.page.locator("#entry-actions .primary").tap()
    look("#waiting li")
    phone.find_signal()
    look("#written li")
    speaks(phone, PSEUDO)
    phone.open("/")
    look(".cards .card")
    assert set(english_in("\n".join(seen))) - {"Aisha", "Maple Court"} == set()
