"""Who gets which language, and that programs get none."""

import re
import subprocess
import sys

import pytest

from tests.support import made_up_reports, pdf_reading, sites
from tests.support.languages import Page, only_catalogues
from tests.support.sites import checkpoint, device, target
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.text.language import speaking

SPANISH_SITE = sites.HEADER + 'language = "es"\n'


@pytest.fixture
def site(website):
    return website(device(), checkpoint(), header=SPANISH_SITE).add_people("guard", "admin")


def language_of(visitor, path="/", browser=""):
    return Page(visitor.get(path, headers={"Accept-Language": browser}).text).code


def test_the_persons_choice_comes_before_the_browsers_and_that_before_the_sites(site):
    guard = site.signed_in("guard")
    browsers = ["", "de", "de, zh-CN;q=0.8, en;q=0.5", "EN-gb", "hi;q=0"]
    assert [language_of(guard, browser=each) for each in browsers] == ["es", "es", "zh", "en", "es"]
    assert guard.submit("/language", language="hi", next="/history").location == "/history"
    assert language_of(guard, browser="zh") == "hi"
    assert language_of(site.signed_in("guard"), browser="zh") == "hi"
    assert language_of(site.signed_in("admin"), browser="zh") == "zh"


def test_a_stranger_can_choose_before_he_signs_in(site):
    stranger = site.visitor()
    stranger.submit("/language", language="ar")
    page = Page(stranger.get("/login").text)
    assert (page.code, page.direction) == ("ar", "rtl")
    assert stranger.submit("/language", language="xx").status_code == 400
    assert stranger.submit("/language", language="ar", next="//example.com").location == "/"


def test_setup_stays_english(site):
    admin = site.signed_in("admin")
    assert [language_of(admin, path) for path in ("/", "/setup", "/people")] == ["es", "en", "en"]


def test_programs_get_english_whoever_asks(site):
    guard = site.until("70m").signed_in("guard")
    guard.submit("/language", language="es")
    in_spanish = {"Accept-Language": "es"}
    (alert,) = guard.get("/api/v1/alerts", headers=in_spanish).json["items"]
    assert alert["title"] == "Patrol not done: east"
    assert guard.get("/api/v1/alerts/absent", headers=in_spanish).json["error"] == "There is no such alert"
    table = guard.get("/api/v1/report?format=csv&period=today", headers=in_spanish | {"Accept": "text/html"})
    assert table.text == site.api("report?format=csv&period=today", role="guard").text


def test_what_is_asked_for_in_spanish_is_stored_and_published_in_english(world):
    it = world(
        device(silent_after="1d"),
        checkpoint(threshold="1m"),
        target(),
        target("desk", language="en"),
        header=SPANISH_SITE,
    )
    published = []
    listener = it.broker.client()
    for topic in ("alerts", "state"):
        listener.subscribe(f"watchclock/test/{topic}/#", lambda packet: published.append(packet.payload))
    listener.start()
    it.run("2m")
    with speaking("es"):
        it.processes["web"].host.rpc.ask(
            "timer", MuteFor("east", 60_000, "Works", id="1", author="Ana", role="admin")
        )
    it.run("1s")
    assert it.titles("desk") == ["Patrol not done: east"]
    assert it.titles("phone") == ["Patrulla no realizada: east"]
    assert [each.title for each in it.run("5s").alerts()] == ["Patrol not done: east"]
    assert set(re.findall(rb'"title":"(.*?)"', b"".join(published))) == {b"Patrol not done: east"}


@pytest.mark.parametrize(("typed", "code"), [("ES", "es"), ("zh-CN", "zh"), (" hi ", "hi"), ("en_GB", "en")])
def test_a_language_may_be_typed_in_other_ways(typed, code):
    assert sites.site(header=f'{sites.HEADER}language = "{typed}"\n').settings.language == code


def test_an_unknown_language_is_refused_with_those_that_there_are():
    with pytest.raises(Refusal, match="en, ar, es, hi, zh"):
        sites.site(target(language="Klingon"))


def test_a_pdf_with_no_font_for_its_language_is_in_english_and_says_why(tmp_path):
    rare = "\U0001e4d0\U0001e4d1"  # a script that is newer than any font here
    po = f'msgid ""\nmsgstr "Language-Team: {rare}\\n"\n\nmsgid "Patrol report"\nmsgstr "{rare}"\n'
    with only_catalogues(tmp_path, fr=po.encode()), speaking("fr"):
        text = pdf_reading.text(made_up_reports.report())
    assert "Patrol report" in text and "This report is in English, since this computer has no font" in text


def test_an_english_site_never_loads_babel(tmp_path):
    program = """if True:
        import sys, pathlib
        from tests.support import sites, website
        with website.Website(pathlib.Path(sys.argv[1]), sites.device(), sites.checkpoint()) as site:
            guard = site.add_people("guard").until("70m").signed_in("guard")
            assert {guard.get(path).status_code for path in sys.argv[2:]} == {200}
        assert "babel" not in sys.modules"""
    paths = ["/", "/report", "/patrol", "/language", "/static/languages.js"]
    assert subprocess.run([sys.executable, "-c", program, tmp_path, *paths]).returncode == 0
