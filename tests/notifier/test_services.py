"""The ways of particular push services. Apprise's own code runs, and a local receiver plays every host."""

import json
import subprocess
import sys
from urllib.parse import parse_qs

import pytest
from apprise.manager_plugins import NotificationManager

from tests.support.receivers import JPEG, Answer
from watchclock_notifier.rules.push_text import Push
from watchclock_notifier.sender import send
from watchclock_notifier.sending.plugins import _class_for
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.site.model import Target

DISCORD = f"discord://{'1' * 18}/{'t' * 64}"
NTFY = "ntfy://ntfy.example/topic?mode=private"
PUSHOVER = f"pover://{'u' * 30}@{'t' * 30}"
SLACK_BOT = "slack://xoxb-1234-1234-abc124/#guards"
VONAGE = "vonage://key:secret@15550000001/15550000002"
WEBHOOK = "json://hooks.example/hook"
LINK = "http://guard-room.example:8080/ack/" + "Wy_J-h" * 9 + "." + "a_b-c" * 5
TITLE = "Maple Court: Person has fallen: East Corner"


@pytest.fixture
def push_to(tmp_path, receiver):
    def push(url, title=TITLE, body="Since 10:05.", priority="critical", timeout=30, **more):
        return send(tmp_path, Target(id="phone", url=url), Push(title, body, priority, **more), timeout)

    with receiver.as_every_host():
        yield push


@pytest.mark.parametrize("url", ["opsgenie://key", "jira://key", "opsgenie://key?action=close"])
@pytest.mark.parametrize(("priority", "sent_as"), [("low", "P5"), ("info", "P4"), ("critical", "P1")])
def test_opsgenie_and_jira_get_every_push(push_to, receiver, url, priority, sent_as):
    receiver.status = Answer(202, {"requestId": "1"})
    assert push_to(url, priority=priority) == PushResult()
    assert [each.json["priority"] for each in receiver.attempts] == [sent_as]
    receiver.status = 401
    assert push_to(url, priority=priority) == PushResult("it answered with status 401")


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_to_a_login_page_is_no_delivery(push_to, receiver, picture, status):
    receiver.status = lambda got: 200 if got.path == "/login" else Answer(status, location="/login")
    assert "redirects" in push_to(WEBHOOK, picture=picture).error
    assert push_to(WEBHOOK + "?redirect=yes") == PushResult()


@pytest.mark.parametrize(("status", "delivered"), [(301, False), (308, True)])
def test_a_move_to_another_host_counts_only_if_the_push_goes_along(push_to, receiver, status, delivered):
    moved = Answer(status, location="https://new.example/hook")
    receiver.status = lambda _: 200 if receiver.attempts else moved
    assert (push_to(WEBHOOK).error is None) == delivered
    assert receiver.titles() == [TITLE] * delivered


@pytest.mark.parametrize(
    ("url", "accepted", "refused", "code"),
    [
        (VONAGE, {"messages": [{"status": "0"}]}, {"messages": [{"status": "9"}]}, "9"),
        ("dingtalk://abcdefgh1234", {"errcode": 0}, {"errcode": 310000}, "310000"),
        ("wecombot://key", {"errcode": 0}, {"errcode": 93000}, "93000"),
        (
            "clicksend://user:key@15550000002",
            {"data": {"messages": [{"status": "SUCCESS"}]}},
            {"data": {"messages": [{"status": "INSUFFICIENT_CREDIT"}]}},
            "INSUFFICIENT_CREDIT",
        ),
        ("synology://nas.example/token", {"success": True}, {"success": False}, "refused"),
    ],
)
def test_a_refusal_in_the_body_of_a_200_is_a_failure(push_to, receiver, url, accepted, refused, code):
    receiver.status = Answer(200, accepted)
    assert push_to(url) == PushResult()
    receiver.status = Answer(200, refused)
    assert code in push_to(url).error


@pytest.mark.parametrize("url", [DISCORD, SLACK_BOT])
@pytest.mark.parametrize("to_the_picture", [413, None])
def test_a_picture_that_fails_after_the_text_does_not_repeat_it(
    push_to, receiver, picture, url, to_the_picture
):
    fine = Answer(200, {"ok": True, "channel": "C1", "file_id": "F1", "upload_url": "http://files.example/"})
    receiver.status = lambda got: to_the_picture if JPEG in got.body else fine
    assert push_to(url, picture=picture, timeout=1) == PushResult()
    assert sum(JPEG in each.body for each in receiver.attempts) == 1
    assert sum(b"East Corner" in each.body for each in receiver.attempts) == 1


@pytest.mark.parametrize("url", [DISCORD, SLACK_BOT])
def test_text_that_is_refused_is_a_failure_with_a_picture_too(push_to, receiver, picture, url):
    receiver.status = 500
    assert push_to(url, picture=picture) == PushResult("it answered with status 500")


@pytest.mark.parametrize(("priority", "sent_as"), [("critical", "2"), ("warning", "2"), ("low", "-1")])
def test_the_urls_own_priority_holds_for_all_but_good_news(push_to, receiver, priority, sent_as):
    push_to(PUSHOVER + "?priority=emergency", priority=priority)
    assert parse_qs(receiver.accepted[0].body.decode())["priority"] == [sent_as]


def form_field(name):
    return lambda got: parse_qs(got.body.decode())[name][0]


@pytest.mark.parametrize(
    ("url", "text_of", "limit"),
    [
        (PUSHOVER, form_field("message"), 1024),
        (VONAGE, form_field("text"), 160),
        (DISCORD, lambda got: got.json["content"], 2000),
        (NTFY, lambda got: got.json["message"], 4096 // 3),
        ("tgram://123456789:abcdefg_hijklmnop/100", lambda got: got.json["text"], 4096),
    ],
)
def test_long_text_is_trimmed_and_the_link_survives(push_to, receiver, url, text_of, limit):
    push_to(url, body="東門*" * 1500 if url != NTFY else "東" * 3000, link=LINK, acknowledges=True)
    (got,) = receiver.accepted
    assert len(text_of(got)) <= limit
    assert text_of(got).endswith(LINK)


def test_a_text_message_keeps_what_and_where_before_all_else(push_to, receiver):
    push_to(VONAGE, title="Maple Court: " + "very " * 30 + "East Corner", link=LINK)
    push_to(VONAGE, link=LINK + "x" * 100)
    long_title, long_link = map(form_field("text"), receiver.accepted)
    assert len(long_title) <= 160
    assert long_title.startswith("Maple Court")
    assert long_title.endswith(f"East Corner\r\n{LINK}")
    assert long_link == f"{TITLE}\r\nSince 10:05."


def test_a_url_may_ask_for_the_whole_text(push_to, receiver):
    push_to(VONAGE + "?overflow=upstream", body="x" * 300)
    assert form_field("text")(receiver.accepted[0]).endswith("x" * 300)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("workflow://teams.example/workflow1/signature1", f"[Acknowledge]({LINK})"),
        ("rocket://webhook/token@chat.example/#guards?mode=webhook", f"[Acknowledge]({LINK})"),
        ("gchat://space/key/token", f"<{LINK}|Acknowledge>"),
        (SLACK_BOT, LINK),
        (DISCORD, LINK),
    ],
)
def test_the_link_is_not_escaped_as_markdown(push_to, receiver, url, shown):
    push_to(url, link=LINK, acknowledges=True)
    assert shown in json.dumps(receiver.attempts[0].json)


def test_ntfy_gets_a_button_for_a_site_url_in_any_script(push_to, receiver):
    assert push_to(NTFY, link="http://警備.example:8080/東,門/ack/a", acknowledges=True) == PushResult()
    host = "警備.example".encode("idna").decode()
    link = f"http://{host}:8080/%E6%9D%B1%2C%E9%96%80/ack/a"
    (got,) = receiver.accepted
    assert got.headers["X-Actions"] == f"http, Acknowledge, {link}, method=POST, clear=true"
    assert got.headers["X-Click"] == link


def test_each_of_apprises_services_is_found_without_its_own_loader():
    everything = NotificationManager()
    assert len(everything.schemas()) > 100
    for scheme in everything.schemas():
        assert _class_for(scheme) is everything[scheme], scheme


def test_one_target_loads_one_service():
    code = """if True:
        import sys
        from watchclock_notifier.sender import url_mistake
        from watchclock_shared.site.model import Target
        assert url_mistake(Target(id="phone", url="ntfys://ntfy.example/guards")) is None
        print(*(name for name in sys.modules if name.startswith("apprise.plugins.")))
    """
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert sorted(loaded) == ["apprise.plugins.base", "apprise.plugins.ntfy"]
