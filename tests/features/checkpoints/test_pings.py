"""Pings as the clients of Healthchecks and Uptime Kuma send them."""

import socket

import pytest
import requests

from tests.support import sites
from tests.support.installation import Installation
from tests.support.sites import job, token
from tests.support.waiting import eventually
from watchclock_ingest.features.checkpoints.pings import read_ping
from watchclock_shared.errors import Refusal

BACKUP = sites.site(job(name="Nightly  Copy (NAS)")).checkpoint["backup"]
OVERSIZED = 17 * 2**20


def read(url):
    path, _, query = url.partition("?")
    return read_ping(BACKUP, path, query)


@pytest.mark.parametrize(
    ("url", "outcome"),
    [
        ("", "success"),
        ("000", "success"),
        ("-0", "success"),
        ("start/", "start"),
        ("FAIL", "failure"),
        ("backup", "success"),
        ("backup?create=1", "success"),
        ("backup/start?rid=1", "start"),
        ("backup/fail", "failure"),
        ("backup/log", "log"),
        ("backup/0", "success"),
        ("backup/2", "failure"),
        ("nightly-copy-nas/fail", "failure"),
        # These three are borgmatic's.
        ("?status=up&msg=start", "start"),
        ("?status=up&msg=finish", "success"),
        ("?status=down&msg=fail", "failure"),
        ("?status=up&msg=OK&ping=", "success"),
        ("?status=up&msg=OK&ping=?status=down&msg=fail", "failure"),
        ("?status=up&msg=OK&ping=?status=up&msg=start", "start"),
        ("?status=&msg=OK", "success"),
        ("?Status=DOWN", "failure"),
        ("?status=error", "failure"),
        ("0?status=down", "failure"),
        ("fail?status=up&msg=start", "failure"),
    ],
)
def test_what_a_url_means(url, outcome):
    assert read(url).outcome == outcome


@pytest.mark.parametrize(
    ("spelled", "kept"),
    [
        ("256", 256),
        ("9009", 9009),
        ("-1", -1),
        ("-1073741819", -1073741819),
        ("3221225477", 3221225477),
        ("0xC0000005", 3221225477),
        ("0" * 5000 + "7", 7),
        ("9" * 5000, None),
    ],
    ids=lambda value: str(value)[:12],
)
def test_any_exit_status_but_0_is_a_failure(spelled, kept):
    ping = read(spelled)
    assert ping.outcome == "failure"
    assert ping.exit_status == kept


@pytest.mark.parametrize(
    "path", ["failed", "False", "$?x", "other-job", "other-job/0", "backup/done", "0/0/0"]
)
def test_an_unknown_word_is_no_success_and_the_reply_gives_the_slug(path):
    with pytest.raises(Refusal, match="/backup"):
        read_ping(BACKUP, path, "")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    jobs = map(job, ["kuma", "slug", "oversized", "cut-off", "stalled"])
    with Installation(tmp_path_factory.mktemp("site"), *jobs) as installation:
        yield installation.start()


def url_of(site, name):
    return f"{site.ingest}/ping/{token(name)}"


def outcomes(site, name):
    """Records are judged in order, so once this `log` is in the ledger, all before it are."""

    def kinds():
        return [event["kind"] for event in site.items("events", device=name)][::-1]

    requests.get(url_of(site, name) + "/log")
    eventually(lambda: "log" in kinds())
    return kinds()[:-1]


def begin_ping(site, name, path):
    """It promises a body, and sends only the start of it."""
    connection = socket.create_connection(("127.0.0.1", site.ingest_port), 20)
    connection.sendall(f"POST /ping/{token(name)}{path} HTTP/1.1\r\nContent-Length: 99\r\n\r\nout".encode())
    return connection


def test_down_opens_the_alert_and_the_next_start_does_not_clear_it(site):
    for query in ("status=down&msg=fail", "status=up&msg=start"):
        assert requests.get(f"{url_of(site, 'kuma')}?{query}").json() == {"ok": True}
    assert outcomes(site, "kuma") == ["failure", "start"]
    assert [alert["status"] for alert in site.items("alerts", subject="kuma")] == ["open"]


def test_a_windows_status_after_a_slug_is_in_the_alert(site):
    assert requests.post(url_of(site, "slug") + "/slug/-1073741819").text == "OK"
    (alert,) = eventually(lambda: site.items("alerts", subject="slug"))
    assert "-1073741819" in alert["detail"]


def test_the_size_of_a_body_changes_nothing(site):
    for path in ("/fail", "/0"):
        url = url_of(site, "oversized") + path
        assert requests.post(url, bytes(OVERSIZED), headers={"Connection": "close"}).status_code == 200
    assert outcomes(site, "oversized") == ["failure", "success"]


def test_a_cut_off_failure_counts_and_a_cut_off_success_does_not(site):
    for path, status in [("/1", b"200"), ("/0", b"400")]:
        with begin_ping(site, "cut-off", path) as connection:
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(12).endswith(status)
    assert outcomes(site, "cut-off") == ["failure"]


def test_a_failure_does_not_wait_for_its_body(site):
    with begin_ping(site, "stalled", "/fail"):
        assert eventually(lambda: site.items("alerts", subject="stalled"), 10)
