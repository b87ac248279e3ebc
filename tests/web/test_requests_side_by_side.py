"""Requests as greenlets on one event loop, as the server runs them."""

import os
import threading
from contextlib import closing
from pathlib import Path

import gevent
import pytest
from gevent.event import Event
from sqlalchemy import Engine, event

from tests.support.accounts import PASSWORD, write_lock
from tests.support.sites import device
from watchclock_shared.storage.pictures import picture_folder, picture_name
from watchclock_web.core.accounts import threaded as threaded_accounts
from watchclock_web.core.accounts.accounts import Accounts
from watchclock_web.core.accounts.database import hash_password
from watchclock_web.core.accounts.threaded import ThreadedAccounts

PICTURE = b"\xff\xd8\xff a picture"


@pytest.fixture
def command_line(tmp_path, held):
    """The same accounts, as `watchclock user` has them."""
    return held.enter_context(closing(Accounts(tmp_path, lambda: 0)))


@pytest.fixture
def before_writing(monkeypatch):
    """Runs a step in each request that calls the named change, after its checks and before its write."""

    def insert_step(method, step):
        write = ThreadedAccounts._write

        def step_then_write(accounts, change):
            if getattr(change, "func", change).__name__ == method:
                step()
            return write(accounts, change)

        monkeypatch.setattr(ThreadedAccounts, "_write", step_then_write)

    return insert_step


def wait_for_each_other(count):
    arrived = []
    all_there = Event()

    def arrive():
        arrived.append(True)
        if len(arrived) == count:
            all_there.set()
        assert all_there.wait(60)

    return arrive


def statuses(requests):
    return sorted(each.get().status_code for each in requests)


def test_two_admins_who_add_one_name_at_once_add_one_person(website, before_writing, command_line):
    site = website().add_people("admin")
    admins = [site.signed_in("admin"), site.signed_in("admin")]
    before_writing("add", wait_for_each_other(2))
    form = {"do": "add", "name": "Ada", "role": "guard", "password": PASSWORD}
    assert statuses([gevent.spawn(admin.submit, "/people", **form) for admin in admins]) == [302, 409]
    assert [person.name for person in command_line.people()] == ["Ada", "admin"]


def test_two_uses_of_the_first_admin_link_at_once_make_one_admin(website, before_writing, command_line):
    site = website()
    link = f"/welcome/{command_line.welcome_token()}"
    before_writing("add_first_admin", wait_for_each_other(2))
    uses = [gevent.spawn(site.visitor().submit, link, name=name, password=PASSWORD) for name in ("A", "B")]
    assert statuses(uses) == [302, 404]
    assert len(command_line.people()) == 1


def test_a_sign_in_that_a_password_reset_overtakes_is_refused(website, before_writing, command_line):
    visitor = website().add_people("guard").visitor()
    before_writing("start_session", lambda: command_line.set_password("guard", "another hash", "An admin"))
    assert visitor.sign_in("guard").status_code == 401
    assert not visitor.is_signed_in


def test_a_sign_in_that_a_removal_overtakes_is_refused(website, before_writing, command_line):
    visitor = website().add_people("guard").visitor()
    before_writing("start_session", lambda: command_line.remove("guard", "An admin"))
    assert visitor.sign_in("guard").status_code == 401


def test_a_removal_just_after_the_session_starts_refuses_the_sign_in(website, monkeypatch, command_line):
    visitor = website().add_people("guard").visitor()
    start_session = ThreadedAccounts.start_session

    def start_and_be_removed(accounts, credentials, phone):
        token = start_session(accounts, credentials, phone)
        command_line.remove("guard", "An admin")
        return token

    monkeypatch.setattr(ThreadedAccounts, "start_session", start_and_be_removed)
    assert visitor.sign_in("guard").status_code == 401


def test_the_old_password_cannot_undo_a_reset_that_overtakes_it(website, before_writing, command_line):
    site = website().add_people("guard")
    guard = site.signed_in("guard")
    reset = hash_password("set by an admin")
    before_writing("change_own_password", lambda: command_line.set_password("guard", reset, "An admin"))
    assert guard.submit("/account", current=PASSWORD, password="set by a thief").status_code == 400
    assert site.signed_in("guard", "set by an admin").is_signed_in


def test_a_change_that_queues_too_long_is_refused_and_never_made(website, command_line, monkeypatch):
    site = website().add_people("admin", "viewer", "guard")
    admins = {"viewer": site.signed_in("admin"), "guard": site.signed_in("admin")}
    monkeypatch.setattr(threaded_accounts, "WRITE_QUEUE_SECONDS", 0)
    with write_lock(site.data):
        removals = [gevent.spawn(admins[name].submit, "/people", do="remove", name=name) for name in admins]
        # One has the writing thread, and waits there for the lock. The other is in the queue.
        gevent.wait(removals, count=1)
    assert statuses(removals) == [302, 503]
    assert len(command_line.people()) == 2


@pytest.fixture
def watch_the_loop(tmp_path, monkeypatch, held):
    """Starts a list of each query of users.db, file sync, and use of a data file, made on this thread."""
    loop_thread = threading.get_ident()
    blocking = []

    def note(what):
        if threading.get_ident() == loop_thread:
            blocking.append(what)

    def note_statement(connection, _cursor, statement, *_):
        if connection.engine.url.database.endswith("users.db"):
            note(statement)

    def watch_files(method):
        real = getattr(Path, method)

        def watched(path, *arguments, **options):
            if path.is_relative_to(tmp_path):
                note(f"{method} {path}")
            return real(path, *arguments, **options)

        monkeypatch.setattr(Path, method, watched)

    def start():
        event.listen(Engine, "before_cursor_execute", note_statement)
        held.callback(event.remove, Engine, "before_cursor_execute", note_statement)
        monkeypatch.setattr(os, "fsync", lambda _: note("fsync"))
        for method in ("open", "stat", "is_file", "exists", "unlink"):
            watch_files(method)
        return blocking

    return start


def test_no_request_uses_the_data_folder_on_the_loop(website, command_line, watch_the_loop):
    site = website(device())
    link = f"/welcome/{command_line.welcome_token()}"
    picture_folder(site.data).mkdir()
    (picture_folder(site.data) / picture_name(PICTURE)).write_bytes(PICTURE)
    (alert,) = site.event("fall", picture=picture_name(PICTURE)).items("alerts")
    ada = site.visitor()

    site.empty_inbox = lambda: None  # the fixture does that on this thread, in ingest's place
    blocking = watch_the_loop()
    assert ada.submit(link, name="Ada", password=PASSWORD).status_code == 302
    for action in ("add", "role", "password", "remove"):
        assert (
            ada.submit("/people", do=action, name="Bob", role="guard", password=PASSWORD).status_code == 302
        )
    for path in ("/", "/people", "/setup", "/report", "/metrics", f"/alerts/{alert['id']}", alert["picture"]):
        assert ada.get(path).status_code == 200
    assert ada.submit("/account", current=PASSWORD, password=PASSWORD).status_code == 302
    assert ada.submit("/logout").status_code == 302
    assert ada.sign_in("Ada").status_code == 302
    assert blocking == []
