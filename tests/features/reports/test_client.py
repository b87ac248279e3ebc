"""A client reads reports, released entries and seals, and nothing else. test_roles.py has every URL."""

import re
from html import unescape

import pytest

from tests.support.actions import post
from tests.support.photos import grainy
from tests.support.report_formats import pdf
from tests.support.sites import checkpoint, device, key, route, site, tagged, watcher
from watchclock.runtime.broker_logins import write_key_logins
from watchclock_shared.features.book.messages import WriteEntry


@pytest.fixture
def night(website):
    it = website(
        device(heartbeat="30s"),
        checkpoint(),
        watcher(),
        tagged("roof", None),
        route(checkpoints=["roof"], every="1h"),
    )
    it.add_people("client").report().until("5m").scan().until("130m")
    for text in ("Secret draft", "The gate is broken"):
        it.ask(
            WriteEntry(
                id=text,
                key=text,
                text=text,
                category="incident",
                photos=[grainy(1)],
                author="Ann",
                role="guard",
            )
        )
    post(it, "entries/2/release", role="supervisor")
    post(it, "entries/2/close", note="Secret closing note")
    post(it, f"alerts/{it.items('alerts')[0]['id']}/ack", note="Secret: I fell asleep")
    it.report("Secret: the disk is full")
    return it


def test_he_lands_on_the_report_and_no_link_leads_to_a_refusal_or_a_secret(night):
    client = night.signed_in("client")
    assert client.get("/").location == "/report"
    seen, waiting = set(), ["/report"]
    while waiting:
        reply = client.get(path := waiting.pop())
        assert reply.status_code == 200, path
        assert b"Secret" not in reply.data, path
        links = re.findall('(?:href|src)="([^"#]+)', reply.text) if reply.mimetype == "text/html" else []
        for link in map(unescape, links):
            link = f"/report{link}" if link.startswith("?") else link
            # One link of each shape will do, since every period is drawn alike.
            if (shape := re.sub("(from|to)=[^&]*", "", link)) not in seen and link != "/":
                seen.add(shape)
                waiting.append(link)
    assert {"/seals", "/entries/2", "/api/v1/entries/2/photos/1"} <= seen
    assert "/stream" not in client.get("/report").text


def test_only_released_entries_exist_for_him(night):
    (entry,) = night.api("entries", role="client").json["items"]
    assert entry == night.api("entries/2", role="client").json == night.api("report").json["entries"][0]
    for path in ("entries/1", "entries/1/photos/1", "/entries/1", "entries/2/photos/2"):
        assert night.api(path, role="client").status_code == 404


def test_what_each_guard_pressed_is_not_in_his_copy(night):
    assert night.api("report").json["actions"]
    assert night.api("report", role="client").json["actions"] == []
    assert "What people did" not in pdf(night)
    for path in ("report?format=actions-csv", "report?guard=Aisha", "/report?guard=Aisha"):
        assert night.api(path, role="client").status_code == 403


def test_his_key_may_read_no_topic(tmp_path):
    write_key_logins(site(key("client")), tmp_path)
    assert (tmp_path / "keys.acl").read_text().split() == ["user", "client"]
