"""Under `watchclock up`, ingest and web share one event loop, so nothing in web may wait on it."""

import select
import shutil
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import requests

from tests.support.accounts import PASSWORD, add_person, csrf_token, write_lock
from tests.support.sites import checkpoint, device
from tests.support.waiting import eventually
from watchclock_web.core.accounts.accounts import Accounts, Credentials

# Large enough that ingest parses it on gevent's thread pool, where it also saves it.
PICTURE = b"\xff\xd8\xff" + bytes(range(256)) * 200
# More than the ten threads of that pool, so that sign-ins which waited there would fill it.
NAMES = [f"guard {number}" for number in range(15)]


def start_signing_in(site, name):
    """Sends the form, and returns the connection without waiting for the answer."""
    page = requests.get(f"{site.web}/login")
    form = {"name": name, "password": PASSWORD, "csrf_token": csrf_token(page.text)}
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "Cookie": "; ".join(f"{key}={value}" for key, value in page.cookies.items()),
    }
    connection = HTTPConnection("127.0.0.1", site.web_port, timeout=60)
    connection.request("POST", "/login", urlencode(form), headers)
    return connection


def is_answered(connection):
    readable, _, _ = select.select([connection.sock], [], [], 0)
    return bool(readable)


def test_check_ins_and_screens_are_answered_while_sign_ins_wait_for_a_locked_database(install, held):
    site = install(device(silent_after="1d"), checkpoint()).add_people("viewer")
    for name in NAMES:
        add_person(site.data, name, "guard")
    site.start()
    screen = site.session("viewer")

    with write_lock(site.data):
        sign_ins = []
        for name in NAMES:
            sign_ins.append(held.enter_context(closing(start_signing_in(site, name))))
            assert not any(map(is_answered, sign_ins))
        # Passwords are checked in order of arrival. So once this one has been refused, the
        # sign-ins before it have nothing left to do but write.
        assert site.session("viewer", "a wrong password").reply.status_code == 401

        assert site.event(source="east").status_code == 200
        assert site.event(source="east", body=PICTURE).status_code == 200
        (picture,) = eventually(lambda: [each["picture"] for each in site.items("events") if each["picture"]])
        assert screen.get(site.web + picture).content == PICTURE
        assert not any(map(is_answered, sign_ins))

    assert [each.getresponse().status for each in sign_ins] == [302] * len(NAMES)


def test_sessions_are_still_read_while_a_deleted_file_cannot_be_put_back(tmp_path):
    (tmp_path / "data").mkdir()
    with closing(Accounts(tmp_path / "data", lambda: 0)) as accounts:
        accounts.add("Ada", "admin", "hash", "a test")
        token = accounts.start_session(Credentials("Ada", "hash"))
        assert accounts.person_in_session(token).name == "Ada"
        shutil.rmtree(tmp_path / "data")
        assert accounts.person_in_session(token).name == "Ada"
