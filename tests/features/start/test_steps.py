"""The guided start, step by step. test_in_a_browser.py walks the whole of it in a browser."""

import html
import io
import re
from contextlib import closing

import pytest
from click.testing import CliRunner

from tests.support import sites
from tests.support.accounts import PASSWORD
from tests.support.sites import START, checkpoint, route, tagged, target
from watchclock.main import watchclock
from watchclock_shared.site.examples import is_starter
from watchclock_shared.time.durations import HOUR
from watchclock_siteedit import editing
from watchclock_web.core.accounts.accounts import Accounts
from watchclock_web.features.site_file.forms.pickers import show_duty
from watchclock_web.features.start.settings import zone_choices
from watchclock_web.features.start.steps import STEP

NIGHTS = show_duty("duty", ["22:00-06:00"]).to_dict(flat=False) | {"every": "2h"}
NTFY = {"url.service": "ntfy", "url.ntfy_server": "https://ntfy.example", "url.topic": "our-topic"}


@pytest.fixture
def starter(tmp_path):
    path = tmp_path / "starter.toml"
    CliRunner().invoke(watchclock, ["init", "--config", str(path)], env={"TZ": "UTC"})
    return path.read_text()


@pytest.fixture
def begin(website, starter, monkeypatch):
    monkeypatch.setattr("tests.support.website.ROLES", ())  # a starter file has no key for each role
    return lambda *parts, text=starter: website(*parts, header=text).with_site_file()


@pytest.fixture
def it(begin):
    return begin().add_people("admin")


@pytest.fixture
def admin(it):
    return it.signed_in("admin")


def words(reply):
    return html.unescape(re.sub(r"<[^>]+>", "", reply.text))


def names(it):
    return [point.label for point in it.current.site.checkpoints]


def after_welcome(it):
    with closing(Accounts(it.data, lambda: 0)) as accounts:
        link = f"/welcome/{accounts.welcome_token()}"
    return it.visitor().submit(link, name="Ada", password=PASSWORD).location


def remove_examples(it, admin, **fields):
    assert admin.submit("/start/examples", **fields).status_code == 302
    return it.reload()


def test_the_first_admin_of_a_starter_is_guided(begin):
    assert after_welcome(begin()) == "/start"


def test_the_first_admin_of_someones_own_site_is_not(begin):
    assert after_welcome(begin(checkpoint())) == "/"


def test_a_read_only_starter_is_not_offered_and_each_step_says_why(begin, monkeypatch):
    it = begin()
    monkeypatch.setattr(editing, "can_rewrite", lambda path: False)
    assert after_welcome(it) == "/"
    page = words(it.signed_in("Ada").get("/start/name"))
    assert "read-only" in page
    assert "Save and go on" not in page


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("My site", "Ours"),
        ('"10m"', '"20m"'),
        ("# heartbeat", "heartbeat"),
        ("# url", "url"),
        ("West", "Back"),
    ],
)
def test_any_change_makes_the_starter_someones_own(starter, old, new):
    assert is_starter(sites.site(header=starter))
    assert not is_starter(sites.site(header=starter.replace(old, new, 1)))


def test_every_step_can_be_skipped_and_nothing_changes(it, admin, starter):
    path = admin.get("/start").location
    seen = []
    while path != "/":
        seen.append(path.removeprefix("/start/"))
        path = re.search(r'href="([^"]+)">(Skip|Go on|Go to the wall)<', admin.get(path).text)[1]
    assert seen == ["name", "zone", "address", "points", "route", "phone", "guard", "done"]
    assert it.site_file.read_text() == starter


def test_it_resumes_at_the_first_step_that_is_not_done(it, admin):
    steps = [
        ("name", {"value": "Orchard Yard", "was": "My site"}),
        ("zone", {"value": "Asia/Kolkata", "was": "UTC"}),
        ("address", {"value": "http://192.0.2.5:8080"}),
        ("points", {"names": "Roof"}),
        ("route", {"name": "Night", "points": "roof", **NIGHTS}),
        ("phone", {"name": "Sam", **NTFY}),
    ]
    for step, fields in steps:
        assert admin.get("/start").location == f"/start/{step}"
        assert admin.submit(f"/start/{step}", **fields).status_code == 302
    assert admin.get("/start").location == "/start/guard"
    assert "http://192.0.2.5:8080/phone/" in admin.submit("/start/guard", name="Aisha").text
    assert admin.get("/start").location == "/start/done"

    # As from Back, or from a second admin's pages that were open all the while.
    saved = it.site_file.read_text()
    other = it.signed_in("admin")
    for step, fields in steps:
        assert other.submit(f"/start/{step}", **fields).status_code == 302
    assert it.site_file.read_text() == saved


def test_each_link_to_a_page_that_helps_opens_it(begin):
    it = begin(tagged(), route(checkpoints=["roof"]), target()).add_people("admin").until("1m")
    admin = it.visit("north-gate").signed_in("admin")
    pages = "".join(admin.get(step.path).text for step in STEP.values()) + admin.get("/labels").text
    links = set(re.findall(r'href="(/setup/[^"]+)"', pages))
    assert len(links) > 8
    assert {link for link in links if admin.get(link).status_code != 200} == set()


def test_pages_that_help_lead_back_until_the_wall_is_reached(admin):
    admin.get("/start/points")
    assert 'href="/start/points">← Back to the guided start' in admin.get("/people").text
    admin.get("/")
    assert "Back to the guided start" not in admin.get("/people").text


def test_another_admins_answer_is_not_overwritten_unseen(it, admin):
    it.signed_in("admin").submit("/start/name", value="Theirs", was="My site")
    reply = admin.submit("/start/name", value="Mine", was="My site")
    assert reply.status_code == 409
    assert "set to “Theirs”" in words(reply)
    assert 'value="Mine"' in reply.text
    assert it.current.site.settings.name == "Theirs"


def test_a_second_route_or_phone_from_an_old_page_is_refused(begin):
    it = begin(tagged(), route(checkpoints=["roof"]), target()).add_people("admin")
    admin = it.signed_in("admin")
    before = it.site_file.read_text()
    assert admin.submit("/start/route", name="Other", points="roof", **NIGHTS).status_code == 409
    assert admin.submit("/start/phone", name="Other", **NTFY).status_code == 409
    assert it.site_file.read_text() == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Asia/Calcutta", "Asia/Kolkata"),
        ("Europe/Kiev", "Europe/Kyiv"),
        ("Asia/Saigon", "Asia/Ho_Chi_Minh"),
        ("America/Buenos_Aires", "America/Argentina/Buenos_Aires"),
        ("Etc/UTC", "UTC"),
    ],
)
def test_a_browsers_old_name_for_a_zone_is_known(old, new):
    assert [name for name, others in zone_choices().items() if old in (name, *others)] == [new]


def test_the_address_in_use_is_offered_unless_it_is_local(it, admin):
    assert 'name="value" value=""' in admin.get("/start/address").text
    it.app.config["SERVER_NAME"] = "192.0.2.5:8080"
    remote = it.signed_in("admin")
    assert 'value="http://192.0.2.5:8080"' in remote.get("/start/address").text
    remote.submit("/start/address", value=" 192.0.2.6 ")
    assert it.current.site.settings.url == "http://192.0.2.6:8080"
    remote.submit("/start/address", value="http://192.0.2.6/setup", was="http://192.0.2.6:8080")
    assert it.current.site.settings.url == "http://192.0.2.6:8080"
    remote.submit("/start/address", value="https://pc.example/login?next=/", was="http://192.0.2.6:8080")
    assert it.current.site.settings.url == "https://pc.example"


@pytest.mark.parametrize(
    ("step", "field", "typed", "cause"),
    [
        ("name", "value", " ", "Type a name"),
        ("name", "value", "x" * 201, "at most 200"),
        ("name", "value", "rtsp://me:secret@cam", "an address with a password"),
        ("zone", "value", "Mars/Olympus", "from the list"),
        ("address", "value", "127.0.0.1:8080", "the phone itself"),
        ("address", "value", "http://me:secret@pc", "Leave the login out"),
        ("address", "value", "guard pc", "Type the PC's address"),
        ("address", "value", "192.168.1", "not a whole address"),
        ("address", "value", "pc:99999", "Type the PC's address"),
        ("points", "names", "Roof\nGate\n roof", "in the list twice"),
        ("points", "names", "x\n" * 1001, "at most 1,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refused_answer_is_kept_with_its_cause(it, admin, starter, step, field, typed, cause):
    reply = admin.submit(f"/start/{step}", was="My site", **{field: typed})
    assert reply.status_code == 400
    assert cause in html.unescape(re.search(f'id="{field}-mistake".*', reply.text)[0])
    assert step == "zone" or typed in reply.text
    assert it.site_file.read_text() == starter


def test_each_name_gets_a_label_and_the_examples_go(it, admin):
    admin.submit("/start/points", names='North Gate\r\n\r\n北门\r\n<b>"Roof"</b>')
    added = it.current.site.checkpoints
    assert [point.label for point in added] == ["North Gate", "北门", '<b>"Roof"</b>']
    assert added[0].id == "north-gate-2"
    assert len(it.current.site.tagged) == 3
    assert '<b>"Roof' not in admin.get("/start/points").text + admin.get("/start/route").text


def test_a_route_takes_the_place_of_hourly_visits_and_later_tags_join_it(begin):
    it = begin(tagged("vault", threshold="20m")).add_people("admin")
    admin = it.signed_in("admin")
    admin.submit("/start/points", names="Roof\nShed")
    admin.submit("/start/route", name="Night", points=["roof", "vault"], only_rounds="yes", **NIGHTS)
    admin.submit("/start/points", names="Gate", route="night")
    site = it.current.site
    assert site.routes[0].checkpoints == ["roof", "vault", "gate"]
    thresholds = {point.id: point.threshold for point in site.tagged.values()}
    assert thresholds == {"vault": HOUR // 3, "roof": None, "shed": HOUR, "gate": None}


def test_more_points_than_a_route_holds_are_refused(begin):
    admin = begin(tagged(), route(checkpoints=["roof"])).add_people("admin").signed_in("admin")
    reply = admin.submit("/start/points", names="\n".join(map(str, range(1000))), route="night")
    assert "A route has at most 1,000 points" in reply.text


def test_next_rounds_are_shown_before_the_route_is_saved(admin):
    assert (
        "Opens 04:00, due 04:45" in admin.get("/start/rounds", query_string=NIGHTS | {"within": "45m"}).text
    )
    twice = show_duty("duty", ["22:00-06:00", "05:00-07:00"])
    assert "overlap" in admin.get("/start/rounds", query_string=twice).text


def test_the_topic_is_new_each_time_and_a_login_is_never_shown(begin):
    it = begin().add_people("admin")
    admin = it.signed_in("admin")
    topics = {re.search(r"watchclock-\w{16}", admin.get("/start/phone").text)[0] for _ in range(2)}
    assert len(topics) == 2
    other = {"url.service": "other", "url.address": "ntfys://me:secret@ntfy.example/topic"}
    assert admin.submit("/start/phone", name="Sam", **other).location == "/start/test"
    assert "secret" not in admin.get("/start/test").text


def test_examples_leave_no_alert_and_no_trace_in_the_first_report(it, admin):
    it.until("3h")
    assert {alert.rule for alert in it.alerts() if not alert.resolved_at} >= {"patrol", "device_silent"}
    admin.submit("/start/points", names="Roof")
    remove_examples(it, admin, box="on")
    it.until("185m")
    admin.submit("/start/route", name="Night", points="roof", only_rounds="yes", **NIGHTS)
    it.reload().until("4h")

    assert names(it) == ["Roof"]
    assert it.current.site.devices == []
    assert [alert for alert in it.alerts() if not alert.resolved_at] == []
    report = it.patrol_report()
    assert [(item.name, item.threshold_seconds) for item in report.items] == [("Roof", None)]
    assert report.lapses == []
    assert report.outages == []
    assert 'value="north-gate"' not in admin.get("/history").text


def test_a_threshold_that_fell_due_before_the_route_stays_in_the_report(it, admin):
    admin.submit("/start/points", names="Roof")
    remove_examples(it, admin).until("2h")
    admin.submit("/start/route", name="Night", points="roof", only_rounds="yes", **NIGHTS)
    it.reload().until("3h")
    assert [lapse.checkpoint for lapse in it.patrol_report().lapses] == ["roof"]


def test_a_proven_miss_at_a_removed_example_stays_in_the_report(begin, starter):
    it = begin(text=starter.replace("# heartbeat", "heartbeat")).add_people("admin").until("2h")
    remove_examples(it, it.signed_in("admin")).until("3h")
    assert names(it) == []
    assert it.patrol_report(START).total.missed == 5


def test_an_example_that_is_in_use_stays_and_so_does_its_box(it, admin):
    it.until("1m").visit("north-gate")
    admin.submit("/start/points", names="Roof")
    assert names(it) == ["North Gate", "Roof"]
    assert list(it.current.site.device) == ["box"]


def test_a_box_that_has_sent_an_alarm_stays(it, admin):
    it.until("1m").event("fall")
    admin.submit("/start/points", names="Roof")
    remove_examples(it, admin, box="on")
    assert names(it) == ["Roof"]
    assert list(it.current.site.device) == ["box"]


def test_a_changed_post_keeps_the_examples_that_cover_it(begin, starter):
    text = starter.replace('"10m"', '"20m"').replace('\ncovered_by = ["north-gate", ', "\ncovered_by = [")
    it = begin(text=text).add_people("admin")
    remove_examples(it, it.signed_in("admin"))
    assert names(it) == ["East Corner", "South Fence", "West Door", "Guard room"]


def test_import_keeps_the_typed_names_and_never_meets_an_example(it, admin):
    page = admin.submit("/start/points", names="Roof", then="import").location
    preview = admin.submit(page, file=(io.BytesIO(b"Checkpoint\nNorth Gate\n"), "ours.csv"))
    admin.submit(page, preview=re.search(r'name="preview" value="(.+?)"', preview.text)[1])
    admin.submit("/start/points", names="")
    assert [point.label for point in it.current.site.tagged.values()] == names(it) == ["Roof", "North Gate"]
    assert it.current.site.devices == []


def test_a_route_is_offered_a_shortest_and_no_more_time_than_it_has(it, admin):
    admin.submit("/start/points", names="\n".join(f"Door {number}" for number in range(12)))
    assert 'name="shortest" value="6"' in admin.get("/start/route").text
    fields = NIGHTS | {"name": "Night", "points": ["door-1", "door-2"], "shortest": "6"}
    refused = admin.submit("/start/route", **fields | {"every": "30m", "within": "1h"})
    assert "opens every 30 minutes, so it cannot have 1 hour" in refused.text
    admin.submit("/start/route", **fields)
    assert it.current.site.routes[0].shortest == HOUR // 10


def test_a_guard_for_the_sites_phone_is_added_only_with_a_good_pin(it, admin):
    admin.submit("/start/address", value="http://192.0.2.5:8080")
    assert "4 to 8 digits" in words(admin.submit("/start/guard", name="Mei", phone="site", pin="1"))
    assert "Mei" not in admin.get("/people").text
    assert "/phone/" in admin.submit("/start/guard", name="Mei", phone="site", pin="4821").text
