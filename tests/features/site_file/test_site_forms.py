"""Adding and changing the site file's entries in forms."""

import re
from datetime import date

import apprise
import pytest

from tests.support import sites
from tests.support.forms import open_form
from watchclock_shared.features.devices.site import Mapping
from watchclock_shared.site.model import Site
from watchclock_shared.time.duty import Duty
from watchclock_web.features.site_file.forms.descriptions.tables import all_forms
from watchclock_web.features.site_file.forms.pickers import Mistyped, Typed, read_duty, read_push, show_duty

HEADER = """[site]
id = "test"
Name = 'Maple Court'  # as on the gate
timezone = "asia/singapore"
url = "http://192.0.2.5:8080"
deadman = "https://ping.example/secret-deadman"
shifts = ["6.00", "24:00"]
staffed = "Fri - Mon 22.00-6:00"
holidays = ["2026/12/25", 2027-01-01]
home_assistant = false
keep_history = "1 day 12 hours"
keep_backups = 0
"""
ODDLY_SPELT = """
[[device]]
id = "box"
format = "Mapped"
token = "secret-box-token"
probe = "[2001:db8::1]:80"
address = "192.0.2.9"
[device.map]
kind = "type"
kinds = { ManDown = "Fall", "a, b" = "press" }
reply = '''{
  "ok": 1}'''

[[device]]
id = "bus"
mqtt = "MQTT://secret-user:secret@p%25ss@broker.example:1883/"
topic = "site/#"

[[device]]
id = "cam"
format = "dahua"
address = "192.0.2.10"

[[checkpoint]]
id = "east"
name = "East <b>Corner</b>"
rule = "PATROL"
device = "box"
source = 4
kinds = ["Press", "odd, one", "access"]
threshold = "1h30m"  # agreed with the client
duty = ["mon-fri 22:00-06:00", "Saturday, holidays 0:00-24:00"]
covered_by = "roof"

[[checkpoint]]
id = "roof"
tag = "secret-roof-tag"

[[checkpoint]]
id = "backup"
rule = "job"
token = "secret-job-token"
threshold = "90.5s"

[[route]]
id = "night"
checkpoints = [
  "roof",  # take the keys
  "east",
]
every = "120m"
early = "0s"

[[alarm]]
kind = "Line crossing"
severity = "OFF"

[[watcher]]
id = "certs"
token = "secret-watcher-token"
silent_after = "25h"

[[notify]]
id = "phone"
url = "ntfys://ntfy.example/secret-topic"
rules = ["round", "patrol"]
min_severity = "warning"

[[report]]
id = "client"
url = "mailtos://me:secret-password@example.com?to=client@example.com"
every = "Month"
"""
NIGHTS = {
    "duty.row": "a",
    "duty.a.days": ["mon", "tue", "wed", "holiday"],
    "duty.a.from": "22:00",
    "duty.a.to": "06:00",
}


@pytest.fixture
def site(website):
    return website(ODDLY_SPELT, header=HEADER).with_site_file().add_people("admin")


@pytest.fixture
def admin(site):
    return site.signed_in("admin")


def forms(site):
    with site.app.app_context():
        return all_forms()


def every_form(site):
    yield "site"
    for table, form in forms(site).items():
        if table != "site":
            yield from (f"{table}/entry/{each}" for each in form.entries(site.current.site))


def edit_by_hand(site, old, new):
    site.site_file.write_text(site.site_file.read_text().replace(old, new))


def keys_of(model):
    return {field.alias or name for name, field in model.model_fields.items()}


def test_every_key_of_the_site_file_has_a_field(site):
    assert set(forms(site)) == keys_of(Site) - {"tunnels"}  # the command that starts the gateway writes it
    for form in forms(site).values():
        keys = keys_of(form.model) - {"id"}
        if "map" in keys:
            keys = keys - {"map"} | {f"map.{key}" for key in keys_of(Mapping)}
        assert {field.key for field in form.fields if field.is_stored} - {"id"} == keys


def test_saving_any_form_unchanged_leaves_the_file_as_it_was(site, admin):
    before = site.site_file.read_bytes()
    for path in every_form(site):
        open_form(admin, path).save()
        assert site.site_file.read_bytes() == before, path


def test_no_page_holds_a_secret_until_it_is_asked_for(site, admin):
    for path in [*every_form(site), *forms(site)]:
        page = admin.get(f"/setup/edit/{path}").text
        assert "secret-" not in page, path
        assert "<b>Corner" not in page, path
    for path, key, secret in [
        ("site/entry/test", "deadman", "secret-deadman"),
        ("device/entry/box", "token", "http://192.0.2.5:8081/e/secret-box-token"),
        ("device/entry/bus", "mqtt", "secret@p%ss"),
        ("checkpoint/entry/roof", "tag", "/t/secret-roof-tag"),
        ("checkpoint/entry/backup", "token", "/ping/secret-job-token"),
        ("watcher/entry/certs", "token", "/watch/secret-watcher-token"),
        ("notify/entry/phone", "url", "secret-topic"),
        ("report/entry/client", "url", "secret-password"),
        ("key/entry/guard", "token", sites.token("guard")),
    ]:
        assert secret in admin.submit(f"/setup/edit/{path}/secret", key=key).text


@pytest.mark.parametrize(
    ("path", "typed", "old", "new"),
    [
        ("checkpoint/entry/east", {"threshold": "45"}, '"1h30m"', '"45m"'),
        ("checkpoint/entry/east", {"duty.0.to": "07:00"}, "fri 22:00-06:00", "fri 22:00-07:00"),
        ("site", {"name": "Oak", "id": "oak"}, "'Maple Court'", "'Oak'"),
        ("site", {"deadman.choice": "remove"}, 'deadman = "https://ping.example/secret-deadman"\n', ""),
        ("device/entry/box", {"map.kind": "what"}, 'kind = "type"', 'kind = "what"'),
        ("notify/entry/phone", {"min_severity": "info"}, '"warning"', '"info"'),
        ("report/entry/client", {"url.to": "a+b@example.org"}, "client@example.com", "a%2Bb%40example.org"),
        (
            "route/entry/night",
            {"checkpoints": "east roof"},
            '  "roof",  # take the keys\n  "east",\n',
            '  "east",\n  "roof",  # take the keys\n',
        ),
    ],
)
def test_changing_one_field_touches_nothing_else(site, admin, path, typed, old, new):
    before = site.site_file.read_text()
    open_form(admin, path).save(typed)
    assert site.site_file.read_text() == before.replace(old, new)


def test_a_reports_recipient_is_shown_and_must_be_one_address(site, admin):
    form = open_form(admin, "report/entry/client")
    assert form.inputs.getlist("url.to") == ["client@example.com"]
    for typed in ("", "a@example.com, b@example.com"):
        assert "Give one address" in form.send({"url.to": typed}).text


def test_a_new_checkpoint_gets_an_id_and_a_tag_and_no_defaults(site, admin):
    reply = open_form(admin, "checkpoint/new").save(
        NIGHTS, name="Café Door", threshold="1,5", **{"threshold.unit": "h"}
    )
    tag = site.current.site.checkpoint["cafe-door"].tag
    assert re.fullmatch("[a-z0-9]{16}", tag)
    assert (
        f'id = "cafe-door"\nname = "Café Door"\ntag = "{tag}"\nthreshold = "1.5h"\n'
        'duty = ["mon-wed,holiday 22:00-06:00"]\n\n'
    ) in site.site_file.read_text()
    assert reply.location == "/setup/edit/checkpoint/entry/cafe-door"


def test_a_new_checkpoint_needs_no_longest_gap_if_it_joins_a_route(site, admin):
    open_form(admin, "checkpoint/new").save(name="Gate", route="night")
    assert '  "roof",  # take the keys\n  "east",\n  "gate",\n]' in site.site_file.read_text()


def test_a_route_can_clear_the_longest_gaps_of_its_checkpoints(site, admin):
    open_form(admin, "route/entry/night").save(rounds_alone="on")
    assert site.current.site.checkpoint["east"].threshold is None
    assert site.current.site.checkpoint["backup"].threshold


def test_the_default_shifts_are_shown_and_written_only_once_changed(website):
    site = website().with_site_file().add_people("admin")
    form = open_form(site.signed_in("admin"), "site")
    assert form.inputs.getlist("shifts") == ["06:00", "18:00"]
    form.save()
    assert "shifts" not in site.site_file.read_text()


def test_each_table_can_be_added_to(site, admin):
    open_form(admin, "device/new").save(
        {"mqtt.host": "nas", "mqtt.user": "a:b", "mqtt.password": "p@%41 "}, name="Z", format="frigate"
    )
    open_form(admin, "route/new").save(
        name="Day", checkpoints="east roof", pace="times", times="3", every="2"
    )
    open_form(admin, "watcher/new").save(name="Disks")
    open_form(admin, "key/new").save(name="Grafana")
    open_form(admin, "notify/new").save(name="Sam")
    open_form(admin, "report/new").save(
        {"url.service": "other", "url.address": "json://x"}, name="Owner", every="week"
    )
    open_form(admin, "site").save(holidays=["2026-05-01"])
    now = site.current.site
    assert now.device["z"].mqtt.password == "p@%41 "
    assert now.device["z"].token is None
    assert now.route["day"].times == 3
    assert now.holder[now.watcher["disks"].token].name == "Disks"
    assert now.keys[-1].role == "viewer"
    assert re.fullmatch(r"ntfys://ntfy.sh/watchclock-\w{16}", now.target["sam"].url)
    assert now.report["owner"].every == "week"
    assert now.holidays == (date(2026, 5, 1),)


def test_a_query_fills_a_new_form_in_and_says_where_to_go_back_to(site, admin):
    form = open_form(
        admin, "checkpoint/new?name=Gate&device=box&source=7&threshold=2h&break=x&next=/start/route"
    )
    assert form.save().location == "/start/route"
    assert 'name = "Gate"\ndevice = "box"\nsource = "7"\nthreshold = "2h"\n\n' in site.site_file.read_text()
    assert open_form(admin, "site?next=//elsewhere.example").save().location == "/setup/edit"


def test_another_rule_or_format_drops_the_keys_that_no_longer_suit(site, admin):
    open_form(admin, "checkpoint/entry/backup").save(rule="welfare", tag=[])
    open_form(admin, "device/entry/box").save({"mqtt.host": "nas"}, format="zigbee2mqtt")
    open_form(admin, "device/entry/bus").save(format="hikvision")
    now = site.current.site
    assert now.checkpoint["backup"].token is None
    assert now.device["box"].model_fields_set == {"id", "format", "mqtt"}
    assert now.device["bus"].model_fields_set == {"id", "format", "token"}


def test_a_secret_is_replaced_only_when_asked(site, admin):
    open_form(admin, "device/entry/bus").save({"mqtt.host": "other.example"})
    open_form(admin, "checkpoint/entry/roof").save(tag="new")
    assert site.current.site.device["bus"].mqtt.password == "secret@p%ss"
    assert "secret-roof-tag" not in site.site_file.read_text()


@pytest.mark.parametrize(
    ("path", "typed", "key", "words"),
    [
        ("checkpoint/new", {}, "name", "Give it a name."),
        ("checkpoint/new", {"name": "ROOF"}, "name", "There is already a checkpoint with this name."),
        ("checkpoint/new", {"name": "A"}, "threshold", "It is on no route, so it needs a longest gap"),
        ("checkpoint/new", {"name": "A" * 201}, "name", "This must be at most 200 characters long."),
        ("checkpoint/new", {"name": "A", "threshold": "1,000"}, "threshold", "Type only a number"),
        (
            "checkpoint/new",
            {"name": "A", "threshold": "600"} | NIGHTS,
            "threshold",
            "Its duty hours last at most 8 h",
        ),
        ("checkpoint/entry/roof", {"tag": "none"}, "device", "Nothing could tell of a visit here."),
        ("checkpoint/entry/east", {"duty.0.days": []}, "duty", "Tick at least one day"),
        ("device/entry/box", {"probe": "nas"}, "probe", "This is not a host and port"),
        ("device/entry/box", {"map.time": "a b"}, "map.time", "This is not a JMESPath"),
        ("device/entry/bus", {"mqtt.host": "a@b"}, "mqtt", "Give the broker's name or IP address alone"),
        ("device/entry/cam", {"address": ""}, "token", "It needs a token."),
        ("route/entry/night", {"shortest": "500"}, "shortest", "The 22:00 round has only 2 h"),
        ("alarm/new", {"kind": "line_crossing"}, "kind", "Alarm number 1 matches all the same events"),
        ("site", {"url": "192.168.1"}, "url", "192.168.1 is not a whole address"),
    ],
)
def test_a_mistake_is_shown_by_its_field_and_what_was_typed_is_kept(site, admin, path, typed, key, words):
    before = site.site_file.read_bytes()
    again = open_form(admin, path).refused(typed)
    assert again.mistakes[key].startswith(words)
    for name, value in typed.items():
        assert again.inputs.getlist(name) == (value if isinstance(value, list) else [value])
    assert site.site_file.read_bytes() == before


def test_a_url_that_cannot_be_used_is_refused_by_its_field(website):
    several = "its url has several recipients, so a retry could tell some twice; give each a [[notify]]"
    site = website().with_site_file(lambda targets: [several] * len(targets)).add_people("admin")
    again = open_form(site.signed_in("admin"), "notify/new").refused(name="All")
    assert again.mistakes["url"].endswith("could tell some twice; add one for each.")


def test_a_change_that_puts_another_entry_in_the_wrong_names_it(admin):
    again = open_form(admin, "route/entry/night").refused(checkpoints="east")
    assert "The checkpoint roof is in the way. It is on no route" in again.words


def test_an_edit_of_the_same_entry_is_told_and_never_overwritten(site, admin):
    form = open_form(admin, "checkpoint/entry/east")
    edit_by_hand(site, '"1h30m"', '"20m"')
    again = form.refused(area="Block A")
    assert "Longest gap: now 20 minutes." in again.words
    assert "Block A" not in site.site_file.read_text()
    again.save()
    assert 'threshold = "20m"' in site.site_file.read_text()
    assert site.current.site.checkpoint["east"].area == "Block A"


def test_where_both_changed_one_field_the_form_keeps_what_was_typed(site, admin):
    form = open_form(admin, "checkpoint/entry/east")
    open_form(site.signed_in("admin"), "checkpoint/entry/east").save(threshold="20")
    assert form.refused(threshold="30").inputs["threshold"] == "30"


def test_a_secret_replaced_meanwhile_is_told_without_its_value_and_kept(site, admin):
    form = open_form(admin, "notify/entry/phone")
    edit_by_hand(site, "secret-topic", "secret-other")
    again = form.refused(name="Sam")
    assert "Send by: changed." in again.words
    assert "secret-" not in again.reply.text
    again.save()
    assert site.current.site.target["phone"].url.endswith("secret-other")


def test_an_edit_of_another_entry_is_no_obstacle(site, admin):
    form = open_form(admin, next(path for path in every_form(site) if path.startswith("alarm")))
    edit_by_hand(site, "[[alarm]]", '[[alarm]]\nkind = "fire"\n\n[[alarm]]')
    form.save(title="Fence")
    assert [alarm.title for alarm in site.current.site.alarms] == [None, "Fence"]


def test_an_entry_removed_meanwhile_can_be_added_again_as_typed(site, admin):
    form = open_form(admin, "watcher/entry/certs")
    open_form(site.signed_in("admin"), "watcher/entry/certs/remove").save()
    again = form.refused(name="Certificates")
    assert "Someone else has removed this watcher" in again.words
    again.save()
    assert list(site.current.site.watcher) == ["certificates"]


def test_a_double_tap_adds_one(site, admin):
    form = open_form(admin, "watcher/new")
    form.save(name="Disks")
    form.save(name="Disks")
    site.until("1m")
    form.refused(name="Disks")
    assert list(site.current.site.watcher) == ["certs", "disks"]


def test_a_checkpoint_that_is_heard_by_its_name_is_still_heard_once_renamed(website):
    points = [sites.checkpoint("a", name="Front Door"), sites.checkpoint("b", name="Back Door")]
    site = website(sites.device(), *points).with_site_file().add_people("admin")
    site.event("input", "front door")
    site.event("input", "b")
    admin = site.signed_in("admin")
    open_form(admin, "checkpoint/entry/a").save(name="Lobby")
    open_form(admin, "checkpoint/entry/b").save(name="Yard")
    assert [point.sources for point in site.current.site.checkpoints] == [("front door",), ("b", "yard")]


def test_a_file_with_a_mistake_or_that_is_read_only_is_said_before_anyone_types(site, admin, monkeypatch):
    edit_by_hand(site, "every = ", "evry = ")
    form = open_form(admin, "checkpoint/new")
    assert "The site file has a mistake" in form.words
    assert 'class="stack whole" disabled' in form.reply.text
    monkeypatch.setattr("watchclock_siteedit.editing.can_rewrite", lambda path: False)
    assert "read-only" in admin.get("/setup/edit/route").text


def test_a_narrower_alarm_goes_first_and_cannot_be_moved_behind_the_wider(site, admin):
    open_form(admin, "alarm/new").save(kind="line crossing", device="box")
    open_form(admin, "alarm/new").save(kind="fire")
    with site.app.app_context():
        narrow, _, fire = all_forms()["alarm"].entries(site.current.site)
    refusal = admin.submit(f"/setup/edit/alarm/entry/{narrow}/move", way="down", number=1)
    assert "It was not moved" in refusal.text
    admin.submit(f"/setup/edit/alarm/entry/{fire}/move", way="up", number=3)
    assert admin.submit(f"/setup/edit/alarm/entry/{fire}/move", way="down", number=3).status_code == 409
    assert [alarm.kind for alarm in site.current.site.alarms] == ["line_crossing", "fire", "line_crossing"]


def test_a_route_shows_its_next_rounds_before_it_is_saved(admin):
    typed = NIGHTS | {"pace": "every", "every": "2", "every.unit": "h", "within": "45"}
    rounds = admin.submit("/setup/edit/route/rounds", **typed).json["rounds"]
    assert rounds[:2] == ["22:00, due 22:45", "Tue 10 Mar 00:00, due 00:45"]
    mistake = admin.submit("/setup/edit/route/rounds", **typed | {"shortest": "50"}).json["mistake"]
    assert mistake.startswith("Quickest honest walk: The 04:00 round has only 45 min")


def test_a_thousand_checkpoints_with_the_longest_ids_are_listed_found_and_put_on_a_route(website):
    ids = [f"{number:064}" for number in range(1000)]
    points = [sites.checkpoint(id, name=f"Door {int(id)}") for id in ids]
    site = website(sites.device(), *points).with_site_file().add_people("admin")
    admin = site.signed_in("admin")
    assert admin.get("/setup/edit/checkpoint?page=20").text.count('scope="row"') == 50
    assert admin.get("/setup/edit/checkpoint?find=DOOR+999").text.count('scope="row"') == 1
    open_form(admin, "route/new").save(name="All", checkpoints=" ".join(reversed(ids)), every="2")
    assert site.current.site.route["all"].checkpoints == ids[::-1]


@pytest.mark.parametrize(
    "line",
    [
        "22:00-06:00",
        "Fri – Mon 9.30-9.30",
        "holidays 00:00-24:00",
        "sat sun,holiday 18:00-00:00",
        "sun 24:00-06:00",
    ],
)
def test_a_duty_line_keeps_its_spelling_and_its_rows_mean_the_same(line):
    typed = show_duty("duty", [line])
    assert read_duty("duty", typed) == [line]
    del typed["duty.0.line"]
    respelt = Duty.parse(tuple(read_duty("duty", typed)))
    week = 7 * 86_400_000
    assert respelt.weekly == sorted(
        (start % week, start % week + end - start) for start, end in Duty.parse((line,)).weekly
    )
    assert respelt.on_holidays == Duty.parse((line,)).on_holidays


@pytest.mark.parametrize(
    ("security", "port", "mode"),
    [("starttls", 587, "starttls"), ("ssl", 465, "ssl"), ("none", 25, "insecure")],
)
def test_apprise_reads_a_mail_login_as_it_was_typed(security, port, mode):
    password = "p@ss:w/rd%41+ &#?é "
    parts = {
        "service": "mail",
        "mail_server": "relay.gmail.com",
        "user": "a+b@example.com",
        "password": password,
        "to": "c+d@example.com",
        "security": security,
    }
    mail = apprise.Apprise.instantiate(
        read_push("url", Typed({f"url.{key}": each for key, each in parts.items()}))
    )
    assert mail.user == "a+b@example.com"
    assert mail.password == password
    assert mail.targets == [(False, "c+d@example.com")]
    assert (mail.smtp_host, mail.port, mail.secure_mode) == ("relay.gmail.com", port, mode)


def test_an_ntfy_server_is_given_as_a_web_address():
    def url(server):
        return read_push("url", Typed({"url.service": "ntfy", "url.ntfy_server": server, "url.topic": "t"}))

    assert url("ntfy.example") == "ntfys://ntfy.example/t"
    assert url("http://192.0.2.7:8090/") == "ntfy://192.0.2.7:8090/t"
    with pytest.raises(Mistyped):
        url("https://ntfy.example/topic")


def test_a_token_that_a_device_already_has_can_be_typed_in(site, admin):
    form = open_form(admin, "device/new")
    assert "token.own" in form.inputs
    assert "8 to 128" in form.refused({"token.own": "short"}, name="Old box").mistakes["token"]
    assert "token" in form.refused({"token.own": "secret-box-token"}, name="Old box").mistakes
    form.save({"token.own": " typed-long-ago "}, name="Old box")
    assert site.current.site.device["old-box"].token == "typed-long-ago"

    open_form(admin, "device/entry/old-box").save({"token.own": "thought-better-of"}, token="keep")
    assert site.current.site.device["old-box"].token == "typed-long-ago"
    open_form(admin, "device/entry/old-box").save({"token.own": "typed-just-now"}, token="new")
    assert site.current.site.device["old-box"].token == "typed-just-now"
    assert "typed-just-now" not in admin.get("/setup/edit/device/entry/old-box").text


@pytest.mark.parametrize(
    ("path", "form"), [("/sent-reports", "/setup/edit/report/new"), ("/report", "/setup/edit/checkpoint")]
)
def test_an_empty_page_leads_an_admin_to_its_form(website, path, form):
    site = website().with_site_file().add_people("admin", "supervisor")
    assert f'href="{form}"' in site.signed_in("admin").get(path).text
    for_others = site.signed_in("supervisor").get(path).text
    assert form not in for_others
    assert "an admin" in for_others.lower()


def test_a_point_that_was_put_on_a_route_meanwhile_outlasts_the_second_save(website):
    points = [sites.tagged(each) for each in ("a", "b", "c", "d")]
    it = website(*points, sites.route("night", ["a", "b", "d"])).with_site_file().add_people("admin")
    form = open_form(it.signed_in("admin"), "route/entry/night")
    open_form(it.signed_in("admin"), "route/entry/night").save(checkpoints="a c b")
    form.refused(checkpoints="b a d").save()
    assert it.current.site.routes[0].checkpoints == ["b", "a", "c"]


def test_a_target_on_its_own_ntfy_server_is_offered_that_one(admin):
    assert open_form(admin, "notify/entry/phone").inputs["url.ntfy_server"] == "https://ntfy.example"


def test_a_pasted_link_gives_the_address_alone(site, admin):
    open_form(admin, "site").save(url="192.0.2.7:8080/setup")
    assert site.current.site.settings.url == "http://192.0.2.7:8080"
