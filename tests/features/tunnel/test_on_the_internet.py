"""Real processes behind Caddy, with certificates from pebble, and a phone's browser."""

import re
import tomllib
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import requests

from tests.support import sites
from tests.support.accounts import PASSWORD, add_person, csrf_token
from tests.support.browser import expect
from tests.support.internet import DOMAIN, ROOM, Internet
from tests.support.phones import PHONE
from tests.support.photos import photograph
from tests.support.waiting import eventually

POINTS = ["gate", "roof", "pump", "yard"]
AT_THE_GATE = {"latitude": 1.3, "longitude": 103.8, "accuracy": 12}
COUNT_WAKE_LOCKS = """window.awake = 0; if (navigator.wakeLock) navigator.wakeLock.request = async () => {
  const lock = { release() { awake -= 1; lock.release = () => {}; lock.onrelease() } };
  awake += 1;
  return lock }"""


def sign_in(page, url, name):
    page.goto(f"{url}/login")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("header")).to_be_visible()
    return page


def scan(phone, site, point):
    with phone.expect_file_chooser() as camera:
        phone.locator("#scan").tap()
    picture = photograph(f"{site.lan}/t/{sites.tag(point)}", seed=POINTS.index(point))  # an old label
    camera.value.set_files({"name": "image.jpg", "mimeType": "image/jpeg", "buffer": picture})


def press_panic(phone):
    phone.locator("#panic").tap()
    phone.get_by_role("button", name="Send panic alarm").tap()


def test_a_guard_walks_a_round_and_calls_for_help_through_the_tunnel(held, receiver):
    net = held.enter_context(Internet("maple"))
    points = [sites.tagged(name, threshold=None) for name in POINTS]
    soon = datetime.now(ZoneInfo("Asia/Singapore")) + timedelta(minutes=9)  # he sets out early
    duty = f"{soon:%H:%M}-{soon + timedelta(hours=2):%H:%M}"
    route = sites.route(checkpoints=POINTS, duty=[duty], every="1h")
    site = net.site("maple", *points, route, sites.target(url=receiver.url()), tunnel=False)
    site.config.write_text(site.config.read_text().replace("url =", "location = true\nurl =", 1))
    site.add_people("admin").start()
    add_person(site.data, "Aisha", "guard")
    browser = held.enter_context(net.browser())

    admin = sign_in(browser.new_page(), site.lan, "admin")
    admin.goto(f"{site.lan}/setup")
    admin.get_by_role("link", name="Get an HTTPS address").click()
    admin.get_by_label("Give this site an HTTPS address").check()
    admin.get_by_role("button", name="Save").click()
    eventually(
        lambda: admin.goto(f"{site.lan}/setup") and "It works" in admin.inner_text("#control-rooms"), 60
    )
    admin.goto(f"{site.lan}/people")
    admin.get_by_role("link", name="Aisha").click()
    admin.get_by_role("button", name=re.compile("Add .*phone")).click()
    code = re.search(rf"{site.address}/phone/[\w-]+", admin.content())[0]

    mobile = browser.new_context(**PHONE, geolocation=AT_THE_GATE, permissions=["geolocation"])
    mobile.add_init_script(COUNT_WAKE_LOCKS)
    phone = mobile.new_page()
    says = lambda words: expect(phone.locator("main")).to_contain_text(words, timeout=60_000)  # noqa: E731
    phone.goto(code)
    phone.get_by_role("button", name="Sign in").tap()
    says("Location is on")
    eventually(lambda: phone.evaluate("Boolean(navigator.serviceWorker.controller)"))
    devtools = mobile.new_cdp_session(phone)
    obstacles = {
        each["errorId"] for each in devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    }
    assert obstacles <= {"in-incognito"}
    scan(phone, site, "gate")
    says("gate recorded")
    phone.goto(f"{site.address}/t/{sites.tag('roof')}")
    says("roof recorded")

    # With the gateway dead, Caddy answers 502. The browser's own cache must not be what saves the page.
    net.room.kill("gateway")
    devtools.send("Network.clearBrowserCache")
    phone.goto(f"{site.address}/t/{sites.tag('pump')}")
    says("1 waiting to be sent")
    phone.reload()
    scan(phone, site, "yard")
    says("2 waiting to be sent")
    press_panic(phone)
    says("Panic NOT sent yet")
    eventually(lambda: phone.evaluate("awake") == 1)
    with mobile.expect_page() as opened:
        phone.get_by_role("button", name="Send it by the site's Wi-Fi").tap()
    expect(opened.value.locator("#raised")).to_be_visible()

    wall = sign_in(browser.new_page(), ROOM, "supervisor")
    wall.locator("[data-region=needs]").get_by_role("button", name="Acknowledge").first.click()
    expect(opened.value.locator("#answered")).to_contain_text("supervisor (HQ)")
    opened.value.reload()
    expect(opened.value.locator("#answered")).to_be_visible()
    opened.value.close()
    net.start_gateway()
    says("Panic acknowledged by supervisor (HQ)")
    says("yard recorded")
    assert phone.evaluate("awake") == 0
    visits = eventually(lambda: len(found := site.items("visits")) == 4 and found)
    assert {(each["by"], each["position"]["latitude"]) for each in visits} == {("Aisha", 1.3)}
    [walked] = site.items("routes")
    assert (walked["round"] or walked["last_round"])["visited"] == 4, walked

    phone.get_by_role("button", name="Close").tap()
    press_panic(phone)
    expect(wall.locator("[data-region=needs]")).to_contain_text("The phone was at 1.30000, 103.80000")
    wall.locator("[data-region=needs]").get_by_role("button", name="Acknowledge").first.click()
    says("Panic acknowledged by supervisor (HQ)")
    assert len(site.items("alerts", rule="panic")) == 2
    assert f"{site.address}/ack/" in str([each.json for each in receiver.accepted])

    with wall.context.expect_page() as opened:
        wall.locator(".watched").get_by_role("link", name="Maple", exact=True).click()
    expect(opened.value.locator("header")).to_contain_text("supervisor (HQ)")
    expect(opened.value.locator("body")).not_to_have_class(re.compile("stale"))
    assert net.room.cli("user", "remove", "supervisor").returncode == 0
    expect(opened.value).to_have_url(re.compile("/login"), timeout=60_000)
    assert not re.search("-token-|-tag-", net.log.read_text()), "Caddy logged a secret"


def test_a_site_with_no_pc_beside_another_under_a_wildcard_certificate(held):
    net = held.enter_context(Internet("oak", wildcard=True))
    oak = net.site("oak").start(wait=False)
    site_id, address = net.room.cli("add-site", "Building Site").stdout.split()
    hosted = net.install("hosted")
    hosted.config.unlink()
    eventually(lambda: hosted.cli("init", "--hosted", input=f"{address}\n").returncode == 0)
    assert tomllib.loads(hosted.config.read_text())["site"]["name"] == "Building Site"
    hosted.start(wait=False)
    welcome = eventually(lambda: re.search(r"https://\S+/welcome/\w+", hosted.log.read_text()), 60)[0]
    assert welcome.startswith(f"https://{site_id}.{DOMAIN}/")
    admin = net.session()
    form = {"name": "Ann", "password": PASSWORD, "csrf_token": csrf_token(admin.get(welcome).text)}
    assert "/start/" in admin.post(welcome, form).url

    net.wait_for_tunnel(oak)
    marks = [admin.get(f"https://{name}.{DOMAIN}/here").text for name in ("oak", site_id) * 2]
    assert marks == [requests.get(f"{each.web}/here").text for each in (oak, hosted)] * 2
    assert f".{DOMAIN}" not in "".join(
        re.findall('"certificate obtained successfully".*', net.log.read_text())
    )
    for host in (f"elm.{DOMAIN}", f"OAK_.{DOMAIN}"):
        assert admin.get(f"{oak.address}/here", headers={"Host": host}).status_code in (404, 502)
    with pytest.raises(requests.exceptions.SSLError):
        net.get("https://stranger.test")

    # Caddy says who is calling, whatever the caller says.
    guesser = net.session()
    form = {"name": "x", "password": "x", "csrf_token": csrf_token(guesser.get(f"{oak.address}/login").text)}
    forged = [{"X-Forwarded-For": f"198.51.100.{each}", "SCRIPT_NAME": "/login"} for each in range(6)]
    statuses = [guesser.post(f"{oak.address}/login", form, headers=each).status_code for each in forged]
    assert statuses == [401] * 5 + [429]

    assert hosted.cli("backup", "moved.zip").returncode == 0
    moved = net.install("moved")
    assert moved.cli("restore", "--force", hosted.folder / "moved.zip").returncode == 0
    assert (moved.data / "tunnel.json").read_text() == (hosted.data / "tunnel.json").read_text()

    found = net.room.cli("doctor").stdout
    assert f"ok    {oak.address} answers, with a good certificate." in found
    assert f"ok    The gateway answers at 127.0.0.1, port {net.tunnel_port}." in found
    assert f"FAIL  The name *.{DOMAIN} cannot be looked up." in found
