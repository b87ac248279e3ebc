"""What the wall, an alert's page and the phone page say, where no script is needed."""

import re
from dataclasses import replace
from unittest import mock

import pytest

from tests.support.sites import checkpoint, device, target
from tests.support.wall import doors, text
from watchclock_shared.features.alerts.messages import Acknowledge, AddNote
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.time.durations import HOUR
from watchclock_web.features.wall.short_names import families

BOX = device(heartbeat="30s")
AMBULANCE = "Ambulance called"


@pytest.mark.parametrize("stored_by_a_release", [False, True])
def test_each_name_stands_beside_its_own_note(website, stored_by_a_release):
    site = website(BOX, target())
    alert = site.raise_alarm("gate")

    def respond():
        site.do(Acknowledge, [alert], role="guard")
        site.until("2m").do(Acknowledge, [alert], AMBULANCE)

    def only_the_note(alert, response):
        return replace(alert, note=response.note or alert.note, responses=())

    if stored_by_a_release:
        with mock.patch("watchclock_timer.features.alerts.rules.with_response", only_the_note):
            respond()
    else:
        respond()
    for path in ("/", f"/alerts/{alert}", site.ack_link(alert)):
        said = f"a guard acknowledged 10:00 a supervisor acknowledged 10:02 {AMBULANCE}"
        assert said in text(site.api(path)), path
    (listed,) = site.items("alerts")
    assert listed["acked_by"] == "a guard"
    assert listed["note"] == AMBULANCE
    assert [(each["author"], each["note"]) for each in listed["responses"]] == [
        ("a guard", None),
        ("a supervisor", AMBULANCE),
    ]


def test_what_was_handled_stays_for_an_hour_after_it_has_ended(website):
    site = website(BOX)
    site.do(Acknowledge, [site.raise_alarm("gate")], AMBULANCE)
    assert site.until("59m").alerts()[0].reason == "handled"
    assert AMBULANCE in text(site.api("/"))
    assert "All quiet" not in text(site.api("/"))
    assert "All quiet" in text(site.until("61m").api("/"))


def test_an_alert_keeps_only_its_latest_responses(story):
    it = story(BOX).event("fall")
    for number in range(22):
        it.do(AddNote, it.alerts()[0].id, str(number))
    assert [each.note for each in it.alerts()[0].responses] == [str(number) for number in range(2, 22)]


def test_a_muted_checkpoints_alert_says_who_muted_it_until_the_mute_ends(website):
    site = website(BOX, checkpoint(), target()).until("70m")
    alert = site.alerts()[0].id
    site.do(MuteFor, "east", HOUR, "Painting")
    for path in ("/", f"/alerts/{alert}", site.ack_link(alert)):
        assert "Muted by a supervisor until 12:10: Painting" in text(site.api(path)), path
    assert "Muted by" not in text(site.until("131m").api("/"))


def test_the_gap_is_told_as_it_is_and_in_the_end_as_it_was(website):
    site = website(BOX, checkpoint(), target()).until("75m")
    alert = site.alerts()[0].id
    assert "No check-in for 75 min" in text(site.api(site.ack_link(alert)))
    site.until("100m").visit(happened="90m").until("110m")
    for path in (f"/alerts/{alert}", site.ack_link(alert)):
        assert "No check-in for 90 min" in text(site.api(path)), path


def test_overdue_is_never_since_a_time_when_we_were_blind(website):
    site = website(BOX, checkpoint()).until("50m").off_until("80m").until("95m")
    assert "Overdue since 11:30" in text(site.api("/"))


@pytest.mark.parametrize(
    ("targets", "cause"), [([], "has no target"), ([target(rules="job")], "No target takes this alert")]
)
def test_a_reminder_that_would_reach_nobody_is_neither_offered_nor_accepted(website, targets, cause):
    site = website(BOX, *targets)
    alert = site.raise_alarm("gate")
    assert f"/alerts/{alert}/reminder" not in site.api("/").text
    refused = site.api(f"alerts/{alert}/reminder", "POST", json={"every": "10m"})
    assert refused.status_code == 409
    assert cause in refused.json["error"]


def test_only_a_page_that_is_live_says_so_and_all_show_a_critical_alert(website):
    site = website(BOX)
    alert = site.raise_alarm("gate")
    for path in ("/", f"/alerts/{alert}"):
        assert ">Live<" in site.api(path).text, path
    for path in ("/history", "/report", "/setup", "/people", "/alerts/9-absent"):
        page = site.api(path).text
        assert ">Live<" not in page, path
        assert "As of 10:00" in page, path
        assert f'data-alert="{alert}"' in page, path


def test_a_very_large_site_marks_only_what_needs_someone(story):
    it = story(device(), *doors(400), checkpoint("late", threshold="1m", area="Block 3")).until("2m")
    areas = it.ask(AskBoard()).overview.areas
    assert sum(sum(area.states.values()) for area in areas) == 401
    assert [(area.name, mark.id) for area in areas for mark in area.marks] == [("Block 3", "late")]


def test_the_wall_is_narrowed_to_an_area_or_a_name(website):
    site = website(device(), *doors(60))
    assert site.items("checkpoints")[0]["area"] == "Block 0"
    assert site.api("/?area=Block+1").text.count('<li class="point') == 10
    found = re.findall(r'class="point \w+" data-key="(.*?)"', site.api("/?find=DOOR+6+level+3").text)
    assert sorted(found) == ["door-25", "door-52"]


@pytest.mark.parametrize(
    "names",
    [
        [f"Block A level {level}, stairwell door {door}" for level in (1, 2) for door in range(1, 13)],
        [f"Level {level} east stairwell fire door" for level in range(1, 13)],
        [f"Basement car park, {place}" for place in ("ramp", "pump room", "lift lobby")] + ["Roof"],
        [f"地下停车场二层楼梯间、{door}号门" for door in range(1, 13)],
    ],
)
def test_short_names_are_shorter_and_lose_nothing(names):
    rebuilt = {}
    letters = 0
    for family in families(tuple(names)):
        before, _, after = family.heading.partition("…")
        rebuilt |= {place: before + label + after for place, label in family.labels.items()}
        letters += len(family.heading) + sum(map(len, family.labels.values()))
    assert [rebuilt[place].replace(" ", "") for place in range(len(names))] == [
        name.replace(" ", "") for name in names
    ]
    assert letters < 0.6 * sum(map(len, names))


def test_no_link_takes_its_alerts_reason_for_a_class(website):
    """The wall hides an empty `.handled`, which is also a reason."""
    site = website(device(), checkpoint(threshold="9h")).event("fall").until("5s")
    site.do(Acknowledge, [site.alerts()[0].id])
    assert site.until("2m").alerts()[0].reason == "handled"
    for page in ("/", "/history"):
        assert re.search(r"<a data-reason=\"handled\" [^>]*>Person has fallen", site.api(page).text)
