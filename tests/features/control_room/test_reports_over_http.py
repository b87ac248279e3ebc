"""What a control room's ingest takes from a site, and that one site can speak only for itself."""

import hashlib
import time

import pytest
import requests

from tests.support import sites
from tests.support.installation import Installation
from tests.support.receivers import JPEG
from tests.support.waiting import eventually
from watchclock_shared.time.instants import rfc3339

NAMES = ["ahead", "odd", "victim", "large", "hasty", "calm", "pictured", "twice"]
HOSTILE = "<script>alert(1)</script> {{ 7*7 }} =1+1 \u202e \x00 \r\nX: y"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("hq"), *map(sites.watched_site, NAMES)) as room:
        room.start()
        eventually(lambda: post(room, "calm").ok)
        yield room


def address(room, site):
    return f"{room.ingest}/sites/{sites.token(site)}"


def post(room, site, **news):
    now = rfc3339(round(time.time() * 1000))
    for each in news.get("alerts", ()):
        for key, value in {
            "rule": "event",
            "subject": "s",
            "detail": "d",
            "severity": "warning",
            "opened_at": now,
            "since": now,
        }.items():
            each.setdefault(key, value)
    body = {
        "judged_seconds_ago": 0,
        "news": {"cursor": "1", "run": "r", "sent_at": now} | news if news else None,
    }
    return requests.post(address(room, site), json=body, timeout=30)


def copies(room, site):
    return [each for each in room.items("alerts", rule="remote") if each["facts"]["site"] == site]


def test_a_later_release_is_understood_and_its_unknown_rule_is_shown_by_its_title(room):
    alert = {
        "id": "1",
        "rule": "flood",
        "title": "Water in the cellar",
        "severity": "dire",
        "facts": {"type": "flood"},
        "depth": 3,
    }
    reply = post(room, "ahead", alerts=[alert], weather="wet")
    assert reply.json() | {"most_alerts": 0} == {
        "name": "Maple Court",
        "site_name": "Ahead",
        "cursor": "1",
        "most_alerts": 0,
        "commands": [],
        "tunnel": None,
    }
    [copy] = eventually(lambda: copies(room, "ahead"))
    assert (copy["title"], copy["severity"]) == ("Ahead: Water in the cellar", "warning")
    metrics = room.metrics()
    assert metrics['site_silent{site="ahead"}'] == 0
    assert metrics['site_last_heard_timestamp_seconds{site="ahead"}'] > time.time() - 60


def test_a_sites_text_stays_text_and_its_facts_speak_only_for_itself(room):
    spoof = {"type": "site_silent", "site": "victim", "site_name": "Victim", "last_heard_at": 10**18}
    nested = {
        "type": "remote",
        "site": "victim",
        "site_name": "V",
        "alert": "1",
        "original_rule": "panic",
        "original_subject": "",
        "title": "",
        "detail": "",
    }
    note = {"kind": HOSTILE, "at": 0, "author": HOSTILE, "note": HOSTILE}
    alerts = [
        {
            "id": "1",
            "title": HOSTILE * 100,
            "detail": HOSTILE,
            "rule": HOSTILE,
            "responses": [note],
            "acked_by": HOSTILE,
        },
        {"id": "2", "title": "t", "facts": spoof, "opened_at": 0, "muted_until": "2999-01-01T00:00:00Z"},
        {
            "id": "3",
            "title": "t",
            "facts": spoof | {"last_heard_at": None},
            "picture": "..",
            "since": "2999-01-01T00:00:00Z",
        },
        {"id": "4", "title": "t", "facts": nested, "resolved_at": 0, "reason": HOSTILE},
    ]
    state = {
        "name": HOSTILE,
        "timezone": "../../etc/passwd",
        "version": HOSTILE,
        "url": "javascript:alert(1)",
        "on_duty": [HOSTILE],
    }
    state["routes"] = [
        {"name": HOSTILE, "state": HOSTILE, "due_at": 0, "next_opens_at": "2999-12-31T23:59:59Z"}
    ]
    state["rounds"] = [
        {"route": HOSTILE, "opens_at": 0, "verdict": verdict} for verdict in (HOSTILE, "missed")
    ]
    state["night"] = {"start": 0, "end": round(time.time() * 2000), "drill": "=1+1"}
    assert post(room, "odd", alerts=alerts, state=state).ok
    taken = eventually(lambda: copies(room, "odd"))
    assert [each["title"][:5] for each in taken] == ["Odd: "] * 4
    assert not room.items("alerts", rule="site_silent")
    for path in ["/", "/site/odd", "/morning", "/history", *(f"/alerts/{each['id']}" for each in taken)]:
        page = room.api(path)
        assert page.status_code == 200, path
        assert "<script>alert" not in page.text
        assert "javascript:" not in page.text
    assert ",=1+1" not in room.api("morning.csv").text
    assert {each["id"]: each["alerts"] for each in room.items("sites")}["victim"] == 0


def test_news_is_taken_only_once_and_only_after_the_last(room):
    assert post(room, "twice", alerts=[{"id": "1", "title": "First"}]).json()["cursor"] == "1"
    assert (
        post(room, "twice", cursor="late", alerts=[{"id": "2", "title": "Overtaken"}]).json()["cursor"] == "1"
    )
    assert (
        post(room, "twice", after="1", cursor="2", alerts=[{"id": "3", "title": "Next"}]).json()["cursor"]
        == "2"
    )
    eventually(lambda: [each["title"] for each in copies(room, "twice")] == ["Twice: Next", "Twice: First"])


def test_too_much_is_refused_and_delays_no_other_site(room):
    assert requests.post(address(room, "large"), b" " * 300_000, timeout=30).status_code == 413
    with requests.Session() as hasty:
        replies = [hasty.post(address(room, "hasty"), json={"judged_seconds_ago": 0}) for _ in range(200)]
    refused = [each for each in replies if each.status_code == 429]
    assert {each.headers["Retry-After"] for each in refused} == {"3"}
    assert post(room, "calm").ok


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"<xml>", "Its body: Invalid JSON"),
        (b'{"judged_seconds_ago": 0, "news": {}}', "news.cursor: Field required"),
    ],
)
def test_a_report_that_cannot_be_read_is_told_why(room, body, cause):
    reply = requests.post(address(room, "large"), body, timeout=30)
    assert (reply.status_code, cause in reply.json()["error"]) == (400, True)


@pytest.mark.parametrize("token", ["wrong", "admin"])
def test_a_token_that_is_no_sites_is_refused_and_listed_on_setup(room, token):
    reply = post(room, token)
    assert (reply.status_code, "No site has this token" in reply.json()["error"]) == (401, True)
    assert "in that device or site" in room.api("/setup").text
    assert room.api("alerts", role="calm").status_code == 401


def test_a_picture_is_kept_only_under_its_own_name(room):
    url = f"{address(room, 'pictured')}/pictures/{hashlib.sha256(JPEG).hexdigest()}.jpg"
    assert requests.put(url, b"<html>", timeout=30).status_code == 400
    assert requests.head(url, timeout=30).status_code == 404
    assert requests.put(url, JPEG, timeout=30).ok
    assert requests.head(url, timeout=30).ok


def test_the_format_is_in_the_openapi_document(room):
    document = room.api("openapi.json").json()
    assert "SiteReport" in str(document["paths"]["/sites/{token}"]["post"]["requestBody"])
    assert "cursor" in document["components"]["schemas"]["News"]["properties"]
