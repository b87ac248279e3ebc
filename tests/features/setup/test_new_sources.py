"""Press a button, then name it."""

import html
import re

import pytest

from tests.support.sites import checkpoint, device, route, route_points, tagged


@pytest.fixture
def installer(website):
    def make(*parts):
        site = website(device(), *parts).with_site_file().add_people("admin").until("1m")
        return site, site.signed_in("admin")

    return make


def listed(admin, path="/setup/sources"):
    return [html.unescape(each) for each in re.findall('data-source="box/(.*?)"', admin.get(path).text)]


def name(admin, source, name="", **fields):
    return admin.submit("/setup/sources", device="box", source=source, name=name, **fields)


def test_a_press_is_listed_until_it_is_named_and_the_next_is_a_visit(installer):
    site, admin = installer()
    source = 'in"put <2>'
    site.event("input", source)
    assert listed(admin) == [source]
    assert name(admin, source, " Café  <Door> ").status_code == 302
    assert listed(admin) == []
    site.reload().until("2m").event("input", source).until("3m")
    assert [visit["checkpoint"] for visit in site.items("visits")] == ["cafe-door"]
    assert site.current.site.checkpoint["cafe-door"].name == "Café <Door>"


def test_the_latest_press_is_first_and_a_busy_camera_does_not_bury_it(installer):
    site, admin = installer()
    site.event("motion", "yard").until("2m").event("input", "a").until("3m").event("input", "b")
    site.until("4m").event("input", "a").until("5m").event("motion", "yard").event("fall", "stairs")
    assert listed(admin) == listed(admin, "/setup/sources/rows") == ["a", "b", "yard"]
    assert listed(admin, "/setup/sources?find=YARD") == ["yard"]


@pytest.mark.parametrize(
    ("kind", "rule", "counted", "minutes"),
    [
        ("input", "patrol", ["input", "access"], 60),
        ("person", "post", ["input", "access", "person"], 10),
        ("motion", "patrol", ["motion"], 60),
    ],
)
def test_the_rest_follows_from_what_it_has_sent(installer, kind, rule, counted, minutes):
    site, admin = installer()
    site.event(kind, "one")
    name(admin, "one", "Gate")
    point = site.current.site.checkpoint["gate"]
    assert point.rule == rule
    assert point.listens_to == counted
    assert point.threshold == minutes * 60_000


def test_on_a_site_of_rounds_it_goes_at_the_end_of_the_route(installer):
    site, admin = installer(route_points(), route(every="2h"))
    site.event("input", "one")
    assert '<option value="route:night" selected>' in admin.get("/setup/sources").text
    name(admin, "one", "Gate", watch="route:night")
    assert site.current.site.route["night"].checkpoints == ["north", "east", "south", "gate"]
    assert site.current.site.checkpoint["gate"].threshold is None


def test_the_last_choice_is_offered_for_the_next_button(installer):
    site, admin = installer()
    site.event("input", "one").event("input", "two")
    name(admin, "one", "Gate", watch="4h")
    assert '<option value="4h" selected>' in admin.get("/setup/sources").text


@pytest.mark.parametrize("how", [{"existing": "roof"}, {"name": "roof DOOR"}])
def test_an_existing_checkpoint_gains_the_source_and_keeps_the_rest(installer, how):
    site, admin = installer(tagged(name="Roof door", threshold="3h"))
    before = site.current.site.checkpoint["roof"]
    site.event("person", "channel:1")
    name(admin, "channel:1", **how)
    gained = {"device": "box", "source": "channel:1", "kinds": ["person"]}
    assert site.current.site.checkpoints == [before.model_copy(update=gained)]


def test_two_admins_make_one_checkpoint_and_the_second_is_told(installer):
    site, admin = installer()
    other = site.signed_in("admin")
    site.event("input", "one")
    name(admin, "one", "Gate")
    name(other, "one", "Front gate")
    assert list(site.current.site.checkpoint) == ["gate"]
    assert "had just been named Gate" in other.get("/setup/sources").text


def test_a_checkpoint_is_not_taken_from_a_button_that_works(installer):
    site, admin = installer(tagged())
    site.event("input", "one").event("input", "two")
    name(admin, "one", existing="roof")
    assert name(admin, "two", existing="roof").status_code == 409
    assert site.current.site.checkpoint["roof"].source == "one"


@pytest.mark.parametrize(
    ("source", "typed", "watch", "why"),
    [
        ("one", "", "2h", "Type a name"),
        ("one", "x" * 201, "2h", "up to 200"),
        ("one", "East", "2h", "in use has that name"),
        ("one", "Gate", "route:gone", "no longer there"),
        ("stairs", "Gate", "2h", "no longer one that can be named"),
    ],
)
def test_a_refused_form_keeps_what_was_typed(installer, source, typed, watch, why):
    site, admin = installer(checkpoint())
    site.visit("east").event("input", "one").event("fall", "stairs")
    before = site.site_file.read_text()
    page = name(admin, source, typed, watch=watch).text
    assert why in page
    assert f'name="name" value="{typed}"' in page
    assert site.site_file.read_text() == before


@pytest.mark.parametrize(
    ("path", "is_kept"), [("/start/points?a=1", True), ("//other.test", False), ("/\\other.test", False)]
)
def test_the_way_back_stays_on_this_site(installer, path, is_kept):
    site, admin = installer()
    site.event("input", "one")
    assert (f'href="{path}"' in admin.get("/setup/sources", query_string={"next": path}).text) == is_kept
    assert name(admin, "one", "Gate", here=path).location == (path if is_kept else "/setup/sources")


def test_lines_to_paste_are_offered_only_if_the_file_cannot_be_changed(installer, monkeypatch):
    site, admin = installer()
    site.event("input", "one")
    assert "[[checkpoint]]" not in admin.get("/setup/sources").text
    monkeypatch.setattr("watchclock_siteedit.editing.can_rewrite", lambda path: False)
    page = admin.get("/setup/sources").text
    assert "[[checkpoint]]" in page
    assert "read-only" in page
    assert 'name="name"' not in page


def test_a_button_that_only_sends_a_press_can_be_made_a_panic_button(installer):
    site, admin = installer()
    site.event("input", "0x01").event("input", "0x02").event("person", "camera")
    assert admin.get("/setup/sources").text.count("This is a panic button") == 2
    for _ in range(2):
        assert name(admin, "0x01", "Front desk", panic="yes").status_code == 302
    assert sorted(listed(admin)) == ["0x02", "camera"]
    site.reload().until("2m").event("input", "0x01").event("input", "0x02")
    assert [(each.title, each.severity) for each in site.alerts()] == [
        ("Panic alarm at Front desk: 0x01", "critical")
    ]
    assert (len(site.current.site.alarms), site.current.site.checkpoints) == (1, [])
