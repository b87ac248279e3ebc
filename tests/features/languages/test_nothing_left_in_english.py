"""In the pseudo-language, nothing that a guard or a client reads has an English word in it."""

import json
from io import BytesIO
from urllib.parse import parse_qsl, urlsplit

import pytest
from pypdf import PdfReader

from tests.support import sites
from tests.support.accounts import add_person
from tests.support.firm import Firm
from tests.support.languages import PSEUDO, Page, english_in
from tests.support.mailbox import Mailbox, body_of, pdf_of, words_in
from tests.support.sending_reports import at, off_until
from tests.support.sites import checkpoint, device, job, route, table, tagged, target, watcher, welfare
from tests.support.story import who
from watchclock_shared.features.alerts.messages import SendTestPush
from watchclock_shared.features.control_room.records import Sign, SiteReported, SitesHeard
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import Scan

pytestmark = pytest.mark.usefixtures("pseudo")

HEADER = sites.HEADER.replace("Maple Court", "Клён") + (
    f'language = "{PSEUDO}"\nurl = "http://192.0.2.5"\nstaffed = ["10:00-22:00"]\ndrill = "11:00"\n'
)
PLACES = [
    device(name="Ящик", heartbeat="30s"),
    device("other", name="Камера", heartbeat="30s"),
    checkpoint("east", name="Восток"),
    checkpoint("west", "other", name="Запад"),
    checkpoint("room", name="Пост", rule="post", threshold="20m", break_="15m"),
    checkpoint("north", name="Север", threshold=None),
    tagged("roof", None, name="Крыша"),
    welfare(name="Один"),
    job(name="Копия", threshold="1h"),
    watcher(name="Сторож", silent_after="1h"),
    route(name="Обход", checkpoints=["north", "roof"], every="1h", within="30m", shortest="10m"),
]
FOR_ADMINS = ("/setup", "/people", "/start")


def a_bad_night(site):
    """Gives the supervisor's browser."""
    add_person(site.data, "Ира", "supervisor")
    visitor = site.signed_in("Ира")

    def post(path, **body):
        reply = visitor.post(f"/api/v1/{path}", json=body, headers={"X-CSRFToken": visitor.csrf_token()})
        assert reply.status_code < 300, reply.text

    site.until("5m").visit("north").until("6m").scan("roof", by="Ира")
    post("shift/on")
    post("checkpoints/room/break")
    site.beating.remove("other")
    site.until("100m").scan("roof", by="Ира", age="35m").visit("east").off_until("110m")
    site.event("fall", "east").send(Panic(id="1", by=who("Ира")))
    post("checkpoints/room/mute", reason="Ремонт", **{"for": "2h"})
    post("entries", text="Дверь", category="incident", checkpoint="east")
    post("entries/1/release")
    post("entries", text="Окно", corrects=1)
    post("shift/off", note="Ключи")
    site.until("4h")
    first, second = (site.items("alerts", rule=rule)[0] for rule in ("patrol", "job"))
    post(f"alerts/{first['id']}/ack", note="Иду")
    post(f"alerts/{second['id']}/reminder", every="10m")
    missed = [each["id"] for each in site.items("lapses") if each["verdict"] == "missed" and each["to"]]
    post(f"lapses/{missed[0]}/excuse", reason="Пожар")
    post(f"lapses/{missed[-1]}/reason", reason="Дождь")
    skipped = next(each for each in site.items("rounds") if each["verdict"] == "missed")
    post(f"rounds/{skipped['id']}/excuse", reason="Пожар")
    return visitor


def crawl(visitor, *paths):
    """Every page that those lead to, but only one of those that differ in nothing but a query's values."""
    pages, seen, waiting = {}, set(), list(paths)
    while waiting:
        url = urlsplit(path := waiting.pop())
        kind = (url.path, *sorted(dict(parse_qsl(url.query))))
        if (
            kind not in seen
            and path.startswith("/")
            and not path.startswith((*FOR_ADMINS, "/api", "/patrol"))
        ):
            seen.add(kind)
            pages[path] = Page(visitor.get(path, follow_redirects=True).text)
            waiting += pages[path].links
    return pages


def left_in(pages):
    return {words: path for path, page in pages.items() for words in english_in(page.words)}


def test_pages_and_the_pdf(website):
    site = website(*PLACES, target(name="Телефон"), header=HEADER)
    supervisor = a_bad_night(site)
    add_person(site.data, "Лев", "client")
    add_person(site.data, "Зоя", "guard")
    add_person(site.data, "Ада", "admin")
    link = site.ack_link(site.items("alerts", rule="welfare")[0]["id"])
    pages = crawl(supervisor, "/", "/absent")
    assert {"", "report", "alerts", "rounds", "entries", "history", "shift", "checkpoints", "account"} <= {
        urlsplit(path).path.split("/")[1] for path in pages
    }
    assert left_in(pages) == {}
    assert left_in(crawl(site.signed_in("Лев"), "/", "/history")) == {}
    assert (
        left_in(crawl(site.visitor(), "/login", link, "/ack/made-up", "/t/made-up", "/phone/made-up")) == {}
    )
    others = {
        "the guard's wall": site.signed_in("Зоя").get("/"),
        "the handover": site.signed_in("Зоя").get("/shift"),
        "labels": site.signed_in("Ада").get("/labels"),
        "a wrong password": site.visitor().sign_in("Зоя", "not the password"),
        "acknowledged": site.visitor().post(link, headers={"Accept": "text/html"}, follow_redirects=True),
    }
    assert left_in({name: Page(reply.text) for name, reply in others.items()}) == {}
    pdf = supervisor.get("/api/v1/report?format=pdf&period=today", headers={"Accept": "text/html"})
    assert english_in(" ".join(page.extract_text() for page in PdfReader(BytesIO(pdf.data)).pages)) == []


def test_pushes(world):
    phone = target(name="Телефон", min_severity="info", all_clear=True, prompts=True, remind="30m")
    it = world(*PLACES, phone, header=HEADER)
    it.idle_step = 9000
    it.event("fall", "east")
    it.request(Panic(id="1", by=who("Ира")))
    it.run("70m").request(Scan(id="2", checkpoint="lone", by=who("Ира"), age=0, how="phone"))
    it.run("2m").ask(SendTestPush("phone", "Ира"), "notifier")
    said = [f"{each.push.title}\n{each.push.body}" for each in it.run("5s").delivered]
    assert len(said) > 8
    assert english_in("\n".join(said)) == []


def test_a_control_room_words_a_sites_alert_for_its_own_reader(tmp_path):
    targets = [target(language=PSEUDO), target("desk")]
    with Firm(
        tmp_path, table("watched_site", id="maple", name="Клён", token=sites.token("maple")), *targets
    ) as firm:
        site = firm.add_site("maple", device(name="Ящик"), checkpoint(name="Восток"), sites.control_room())
        firm.run("5s")
        site.event("fall", "east")
        firm.run("10s")
        assert firm.pushes("desk") == ["Клён: Person has fallen: Восток"]
        assert [english_in(title) for title in firm.pushes("phone")] == [[]]


def test_a_control_rooms_pages(website, tmp_path_factory):
    watched = [
        table("watched_site", id=name, name=label, token=sites.token(name))
        for name, label in {"maple": "Клён", "oak": "Дуб"}.items()
    ]
    with Firm(tmp_path_factory.mktemp("firm"), *watched) as firm:
        site = firm.add_site("maple", *PLACES, sites.control_room(), header=HEADER)
        site.event("fall", "east")
        firm.run("10s")
    room = website(*watched, header=sites.HEADER.replace("Maple Court", "Центр") + f'language = "{PSEUDO}"\n')
    for *_, body in firm.requests:
        if news := body and json.loads(body).get("news"):
            room.until("20s").send(SiteReported("maple", json.dumps(news)))
    room.send(SitesHeard({"maple": Sign(0, 0)}))
    add_person(room.data, "Ира", "supervisor")
    for when in ("30s", "5m"):  # by then it is silent
        pages = crawl(room.until(when).signed_in("Ира"), "/")
        assert {"/morning", "/site/maple", "/site/oak"} <= pages.keys()
        assert "Восток" in pages["/"].words
        assert left_in(pages) == {}


def test_a_sent_report_and_its_mail(world):
    with Mailbox() as mailbox:
        report = table("report", id="client", url=mailbox.url(), every="day", language=PSEUDO)
        header = sites.HEADER.replace("Maple Court", "Клён")
        it = world(
            device(name="Ящик"), checkpoint(name="Восток"), report, header=header, start=at("03-31T22:00")
        )
        off_until(it.run("5s"), "04-01T01:00", then="3m")
        off_until(it, "04-01T01:10", then="17m")
        (mail,) = mailbox.mails
    assert "Клён" in mail["Subject"]
    assert english_in(f"{mail['Subject']}\n{body_of(mail)}\n{words_in(pdf_of(mail))}") == []
