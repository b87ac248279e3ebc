"""What release 0.2.0 stored of a guarded night opens, whole, in this one. Its own code writes it."""

import json
import re
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from io import BytesIO
from shutil import copytree
from types import SimpleNamespace

import pytest
import requests
from PIL import Image

from tests.support.accounts import PASSWORD, csrf_token
from tests.support.installation import Installation
from tests.support.mailbox import Mailbox, pdf_of
from tests.support.photos import jpeg
from tests.support.releases import RELEASES, assert_holds, python_path_of
from tests.support.sites import HEADER, checkpoint, device, route, table, tag, tagged, welfare
from tests.support.waiting import eventually
from watchclock_shared.time.durations import DAY

HEADER_FOR_PHONES = HEADER + 'url = "http://guard-room:8080"\n'


def site_file(mail_url):
    return [
        device(heartbeat="1h"),
        checkpoint("door", threshold="9h"),
        tagged("roof", None),
        welfare(threshold="9h"),
        route(checkpoints=["roof"], every="4s", within="3s", early="0s", apart="1s"),
        table("report", id="client", url=mail_url, every="day"),
    ]


def submit(session, site, path, **fields):
    token = csrf_token(session.get(site.web + path).text)
    return session.post(site.web + path, fields | {"csrf_token": token})


def post(site, path, role="guard", **options):
    reply = site.api(path, "POST", role, **options)
    reply.raise_for_status()
    return reply


def what_it_says(site, period):
    rounds = [each for each in site.items("rounds", **period) if each["closes_at"] < period["to"]]
    report = site.api("report", params=period).json()
    return {
        "rounds": rounds,
        "visits": site.items("visits", **period),
        "shifts": site.items("shifts"),
        "entries": site.items("entries"),
        "panics": site.items("alerts", rule="panic"),
        "sent reports": site.items("sent-reports"),
        "report": {name: report[name] for name in ("entries", "guards")},
    }


def live_a_night(site):
    """Gives the address of the guard's page, and the cookies of her phone."""
    admin = site.session("Ann")
    submit(admin, site, "/people", do="add", name="Aisha", role="guard", password="")
    # From its page, since opening the accounts with today's code would migrate them.
    page = re.search(r'href="(/people/\w+)"[^>]*>(?:<b>)?<bdi>Aisha', admin.get(f"{site.web}/people").text)[1]
    token = csrf_token(admin.get(site.web + page).text)
    shown = admin.post(f"{site.web}{page}/phone", {"csrf_token": token}).text
    phone = requests.Session()
    submit(phone, site, re.search(r"guard-room:8080(/phone/[\w-]+)", shown)[1])
    submit(admin, site, page, do="tie", badge="4711")
    eventually(
        lambda: (
            site.event(source="door", kind="access", badge="4711") and "Aisha" in str(site.items("visits"))
        )
    )

    post(site, "shift/on")
    post(site, "scans", json={"tag": tag("roof"), "id": "first"})
    post(site, "checkpoints/lone/ok")
    post(site, "panic")
    photo = {"photo": ("gate.jpg", jpeg(Image.new("RGB", (400, 300), "red")))}
    post(site, "entries", data={"text": "Gate broken", "category": "incident"}, files=photo)
    post(site, "entries/1/release", "supervisor")
    post(site, "entries", json={"text": "Side gate, I meant", "corrects": 1})
    missed, *_ = eventually(
        lambda: [each for each in site.items("rounds") if each["verdict"] == "missed"], 60
    )
    post(site, f"rounds/{missed['id']}/reason", json={"reason": "With the ambulance"})
    post(site, f"rounds/{missed['id']}/excuse", "supervisor", json={"reason": "So he was"})
    eventually(lambda: site.items("rounds")[-1]["opens_at"] > missed["closes_at"])
    post(site, "shift/off", json={"note": "Mind the gate"})
    eventually(lambda: len(site.items("sent-reports")) > 1, 60)
    return page, phone.cookies


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as held:
        mailbox = held.enter_context(Mailbox())
        site = held.enter_context(Installation(folder, *site_file(mailbox.url()), header=HEADER_FOR_PHONES))
        site.environment["PYTHONPATH"] = python_path_of(RELEASES["0011"], tmp_path_factory.mktemp("release"))
        assert site.cli("user", "add", "Ann", "--role", "admin", input=PASSWORD).returncode == 0
        # The clock is real, so word of an old report is what makes the days since then due.
        now = round(time.time() * 1000)
        old = {"id": "old", "report": "client", "name": "client", "to": "x", "sent_at": now}
        old |= {"start": now - 11 * DAY, "end": now - 10 * DAY}
        (site.data / "reports-sent.json").write_text(json.dumps([old]))
        page, cookies = live_a_night(site.start())
        period = {"from": "2020-01-01", "to": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
        asked_at = time.time()
        eventually(lambda: site.metrics()["judged_until_timestamp_seconds"] > asked_at + 1)
        said = what_it_says(site, period)
        assert site.cli("backup", "backup.zip").returncode == 0
        site.stop()
    return SimpleNamespace(
        folder=folder, said=said, period=period, page=page, cookies=cookies, mailbox=mailbox
    )


@pytest.mark.parametrize("through", ["its data folder", "a backup"])
def test_a_guarded_night_opens_whole(released, install, through):
    site = install(header=HEADER_FOR_PHONES)
    if through == "a backup":
        assert site.cli("restore", "--force", released.folder / "backup.zip").returncode == 0
    else:
        copytree(released.folder / "data", site.data)
    site.write(*site_file(released.mailbox.url()))
    said = what_it_says(site.start(), released.period)
    assert_holds(said, released.said)
    assert all(said.values())
    assert "excused" in [each["verdict"] for each in said["rounds"]]

    photo = Image.open(BytesIO(site.api("entries/1/photos/1", role="viewer").content))
    assert photo.size == (400, 300)
    assert site.api(f"sent-reports/{said['sent reports'][0]['id']}/pdf").content == pdf_of(
        released.mailbox.mails[-1]
    )
    assert 'released <a href="/entries/1"' in site.api("/history/actions").text
    assert "4711" in site.session("Ann").get(site.web + released.page).text
    assert (
        "<bdi>Aisha</bdi>" in requests.get(f"{site.web}/account", cookies=released.cookies, timeout=30).text
    )

    report = site.api("report", params=released.period).json()
    assert "With the ambulance" in str(report["rounds_not_done"]), "a reason needed no release then"
    assert site.cli("verify").returncode == 0

    # What stood goes on from where it was.
    post(site, "scans", json={"tag": tag("roof"), "id": "first"})
    post(site, "panic")
    eventually(lambda: sum(each["count"] for each in site.items("alerts", rule="panic")) == 2)
    assert len(site.items("visits", checkpoint="roof")) == 1
    assert post(site, "entries", json={"text": "Next"}).json()["number"] > 2
