"""Removing an entry says what depends on it, and then does it all in one edit."""

import pytest

from tests.support import sites
from tests.support.forms import open_form


@pytest.fixture
def site(website):
    return (
        website(
            sites.device(),
            sites.route_points("north", "south"),
            sites.checkpoint("east", tag=sites.tag("east"), source="1"),
            sites.welfare(covered_by=["north"]),
            sites.route("night", ["north", "east", "south"]),
            sites.route("short", ["north"]),
            sites.table("alarm", kind="fire", device="box"),
            sites.table("alarm", kind="fall"),
            sites.table("alarm", kind="person", device="box"),
            sites.target(),
        )
        .with_site_file()
        .add_people("admin")
    )


def ask_to_remove(site, table, entry_id):
    return open_form(site.signed_in("admin"), f"{table}/entry/{entry_id}/remove")


def test_a_checkpoint_leaves_its_routes_and_covers_and_keeps_its_history(site):
    site.event("input", "north")
    form = ask_to_remove(site, "checkpoint", "north")
    assert "The route night goes on with its other checkpoints." in form.words
    assert "The route short has no other checkpoint, so it is removed too." in form.words
    assert "The check call lone is then answered by any scan." in form.words
    form.save()
    assert [route.checkpoints for route in site.current.site.routes] == [["east", "south"]]
    assert site.current.site.checkpoint["lone"].covered_by == []
    assert "north" in [visit["checkpoint"] for visit in site.items("visits")]


def test_a_devices_checkpoints_can_stay_with_labels(site):
    form = ask_to_remove(site, "device", "box")
    assert "Its alarms are removed too: Fire, Person." in form.words
    assert "east goes on with phones alone." in form.words
    form.save()
    now = site.current.site
    assert [point.id for point in now.tagged.values()] == ["north", "south", "east"]
    assert now.checkpoint["east"].tag == sites.tag("east")
    assert [alarm.kind for alarm in now.alarms] == ["fall"]


def test_a_devices_checkpoints_can_go_with_it(site):
    ask_to_remove(site, "device", "box").save(stranded="remove")
    assert list(site.current.site.checkpoint) == ["east", "lone"]
    assert [route.checkpoints for route in site.current.site.routes] == [["east"]]


def test_checkpoints_that_only_a_route_watched_get_a_longest_gap(site):
    again = ask_to_remove(site, "route", "night").refused(threshold="")
    assert again.mistakes == {"threshold": "Say how long each may go with no visit."}
    again.save(threshold="45")
    assert site.current.site.checkpoint["south"].threshold == 45 * 60_000
    assert site.current.site.checkpoint["north"].threshold is None


def test_checkpoints_that_only_a_route_watched_can_go_with_it(site):
    ask_to_remove(site, "route", "night").save(stranded="remove")
    assert list(site.current.site.checkpoint) == ["north", "east", "lone"]


def test_nothing_goes_that_the_admin_was_not_told_of(site):
    form = ask_to_remove(site, "device", "box")
    site.site_file.write_text(site.site_file.read_text() + sites.checkpoint("west"))
    again = form.refused(stranded="remove")
    assert "north, south, west" in again.words
    assert "box" in site.current.site.device


def test_the_last_target_and_a_key_say_what_is_lost(site):
    assert "alerts will reach the screen but no phone" in ask_to_remove(site, "notify", "phone").words
    form = ask_to_remove(site, "key", "viewer")
    assert "shut out of the API" in form.words
    form.save()
    assert site.api("alerts", role="viewer").status_code == 401
