"""Signing a guard's phone in by a code, and out again."""

import re
from urllib.parse import urlencode

import pytest

from tests.support.accounts import csrf_token
from tests.support.people import page_of
from tests.support.sites import HEADER, tagged

URL = "http://guardpc.test:8080"


@pytest.fixture
def site(website):
    return website(tagged(), header=f'{HEADER}url = "{URL}"\n').add_people("admin", "viewer", "guard")


@pytest.fixture
def admin(site):
    admin = site.signed_in("admin")
    admin.submit("/people", do="add", name="Aisha", role="guard", password="")
    return admin


def new_link(site, admin, name="Aisha"):
    shown = admin.submit(f"{page_of(site, name)}/phone").text
    return re.search(rf"{URL}(/phone/[\w-]+)", shown)[1]


def phone_with(site, link):
    phone = site.visitor()
    phone.environ_base["HTTP_USER_AGENT"] = "Mozilla/5.0 (Linux; Android 14) Mobile"
    phone.submit(link)
    return phone


def test_a_code_outlasts_previews_and_then_signs_in_one_phone(site, admin):
    link = new_link(site, admin)
    preview = site.visitor()
    assert "Aisha" in preview.get(link).text
    assert preview.head(link).status_code == 200
    assert not preview.is_signed_in

    phone = site.visitor()
    assert phone.submit(link).location == "/patrol"
    assert "<h1><bdi>Aisha</bdi>" in phone.get("/account").text
    assert preview.submit(link).status_code == 410
    assert not preview.is_signed_in


def test_a_double_tap_and_a_later_return_both_lead_on(site, admin):
    link = new_link(site, admin)
    phone = site.visitor()
    form = {"csrf_token": csrf_token(phone.get(link).text)}
    before_the_answer = phone.copy()
    phone.post(link, data=form)
    assert before_the_answer.post(link, data=form).location == "/patrol"
    assert before_the_answer.is_signed_in
    site.until("1h")
    assert phone.get(link).location == "/patrol"


@pytest.mark.parametrize(("after", "works"), [("10m", True), ("10m1s", False)])
def test_a_code_lasts_ten_minutes(site, admin, after, works):
    link = new_link(site, admin)
    site.until(after)
    assert phone_with(site, link).is_signed_in == works


def test_using_one_code_ends_the_others(site, admin):
    first, second = new_link(site, admin), new_link(site, admin)
    assert phone_with(site, first).is_signed_in
    assert not phone_with(site, second).is_signed_in


@pytest.mark.parametrize(
    "change",
    [{"do": "remove"}, {"do": "password", "password": "a new one"}, {"do": "role", "role": "viewer"}],
)
def test_a_change_to_the_account_ends_its_code(site, admin, change):
    link = new_link(site, admin, "guard")
    assert admin.submit("/people", name="guard", **change).status_code == 302
    assert site.visitor().submit(link).status_code == 410


def test_the_code_is_not_stored(site, admin):
    code = new_link(site, admin).removeprefix("/phone/").encode()
    stored = b"".join(path.read_bytes() for path in site.data.glob("users.db*"))
    assert b"Aisha" in stored
    assert code not in stored


def test_one_phone_is_signed_out_and_the_other_stays(site, admin):
    lost = phone_with(site, new_link(site, admin))
    site.until("1m")
    kept = phone_with(site, new_link(site, admin))
    page = page_of(site, "Aisha")
    _, older = re.findall(r'name="phone" value="(\w+)"', admin.get(page).text)
    admin.submit(page, do="sign_out_phone", phone=older)
    assert not lost.is_signed_in
    assert kept.is_signed_in
    assert "1 phone, no password" in admin.get("/people").text


def test_a_phone_that_signed_in_by_password_is_listed_too(site, admin):
    site.signed_in("guard")
    assert "No phone is signed in" in admin.get(page_of(site, "guard")).text
    phone = site.visitor()
    phone.environ_base["HTTP_USER_AGENT"] = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0)"
    phone.sign_in("guard")
    assert "<b>iPhone</b>" in admin.get(page_of(site, "guard")).text


def test_no_password_is_not_an_empty_password(site, admin):
    assert site.visitor().sign_in("Aisha", "").status_code == 401
    assert "needs a password" in admin.submit("/people", do="role", name="Aisha", role="admin").text


@pytest.mark.parametrize(
    ("line", "cause"), [("", "has no address"), ('url = "http://localhost:8080"\n', "localhost")]
)
def test_no_code_is_shown_that_a_phone_could_not_open(website, line, cause):
    site = website(header=HEADER + line).add_people("admin", "guard")
    reply = site.signed_in("admin").submit(f"{page_of(site, 'guard')}/phone")
    assert reply.status_code == 409
    assert cause in reply.text
    assert 'href="/setup/edit/site' in reply.text


def test_a_viewer_gets_no_phone(site, admin):
    assert "cannot patrol" in admin.submit(f"{page_of(site, 'viewer')}/phone").text


def test_signing_in_leads_back_to_a_long_patrol_url(site):
    wanted = f"/patrol/scanned?ticket={'k3-_.' * 200}&at=1%2B2"
    phone = site.visitor()
    login = f"/login?{urlencode({'next': wanted})}"
    assert "Ask an admin to add this phone" in phone.get(login).text
    assert phone.submit(login, name="guard", password="correct horse").location == wanted
