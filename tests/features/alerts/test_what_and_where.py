"""An alert says what and where, as things stand now. Stories start at 10:00."""

import pytest

from tests.support.sites import checkpoint, device, route, tagged
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge, AskCritical
from watchclock_shared.features.history.messages import AskVisits
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_web.features.wall.short_names import families

BOX = device(heartbeat="30s")


def stairs(id, area, **keys):
    return checkpoint(id, name="Stairs", **({"area": area} if area else {}), **keys)


def test_a_place_is_told_from_its_namesakes_wherever_it_is_named(website):
    points = [stairs("a", "Block A", source="one"), stairs("b", "Block B", source="two")]
    site = website(BOX, *points, route(checkpoints=["a", "b"], every="2h", within="20m"))
    site.event("fall", "two").until("21m")
    said = " ".join(f"{each.title} {each.detail}" for each in site.alerts())
    assert "Person has fallen: Stairs (Block B)" in said
    assert "Stairs (Block A), Stairs (Block B)" in said
    for page in ("/", "/report", "/history", "/patrol/state"):
        assert "Stairs (Block A)" in site.api(page, role="guard").text, page


def test_an_id_tells_apart_what_an_area_cannot(story):
    areas = {"a": "East", "b": "East", "c": None, "d": "West"}
    it = story(*(tagged(id, name="Stairs", **({"area": area} if area else {})) for id, area in areas.items()))
    names = ["Stairs (East, a)", "Stairs (East, b)", "Stairs (c)", "Stairs (West)"]
    assert [it.point(id).name for id in areas] == names


def test_a_box_still_finds_a_namesake_by_its_own_name(story):
    it = story(BOX, stairs("a", "Block A"), tagged("b", name="Stairs", area="Block B")).until("5m")
    assert it.event("input", "Stairs").until("6m").point("a").last_seen_at


def test_danger_to_people_comes_before_a_newer_silent_device(story):
    it = story(BOX, checkpoint(threshold="9h")).event("fall")
    it.beating.clear()
    waiting = it.until("5m").ask(AskBoard()).waiting
    assert [each.rule for each in waiting] == ["event", "device_silent"]
    assert it.ask(AskCritical()).newest[0].rule == "event"


def test_an_alerts_words_keep_up_with_its_gap(story):
    it = story(BOX, checkpoint()).visit().until("9h")
    (alert,) = it.alerts()
    assert alert.detail == "No check-in for 9 h, last seen at 10:00."
    it.until("10h").do(Acknowledge, [alert.id])
    assert it.feed()[-1].data.detail == "No check-in for 10 h, last seen at 10:00."
    assert it.until("11h").visit().until("12h").alerts()[-1].detail.startswith("No check-in for 11 h")


def test_an_alert_that_keeps_coming_back_says_when_it_last_did(story):
    it = story(BOX, checkpoint(threshold="9h"))
    it.beating.clear()
    for minutes in range(0, 31, 3):
        it.until(f"{minutes}m").event("heartbeat")
    (alert,) = [each for each in it.until("30m10s").alerts() if each.flapping]
    assert alert.detail.startswith("All has been well since 10:30.")
    (alert,) = [each for each in it.until("33m").alerts() if each.flapping]
    assert alert.detail.startswith("Nothing heard since 10:30")


def test_a_name_that_reads_from_right_to_left_is_fenced_off(story):
    name = "بوابة B2 الشمالية"
    (alert,) = story(BOX, checkpoint(name=name)).until("61m").alerts()
    assert alert.title == f"Patrol not done: \u2068{name}\u2069"


@pytest.mark.parametrize("start", ["ประตูทางเข้าอาคารที่", "मुख्य प्रवेश द्वार संख्या ", "Car park stairwell B"])
def test_a_name_is_shortened_only_between_words(start):
    names = tuple(f"{start}{number}" for number in range(1, 9))
    labels = [label for family in families(names) for label in family.labels.values()]
    assert labels == [name.split()[-1] for name in names]


def test_a_gap_that_grows_while_we_are_blind_says_so(story):
    it = story(BOX, checkpoint()).visit().until("65m")
    it.beating.clear()
    (alert,) = [each for each in it.until("9h").alerts() if each.rule == "patrol"]
    assert "No check-in for 9 h, last seen at 10:00; we were blind for 7 h 54 min of that" in alert.detail


def test_an_ended_alert_has_its_whole_gap_with_any_outage(story):
    it = story(BOX, checkpoint()).visit().until("65m").off_until("9h").visit().until("9h1m")
    (alert,) = [each for each in it.alerts() if each.rule == "patrol"]
    assert "we were blind for 7 h 55 min of that (Watchclock was off)" in alert.detail


@pytest.mark.parametrize(("age", "gap"), [("45m", "65 min"), ("55m", "60 min")], ids=["late", "withdrawn"])
def test_the_wait_for_a_scan_to_arrive_is_no_part_of_its_gap(story, age, gap):
    it = story(tagged(threshold="60m")).scan().until("110m").scan(age=age).until("111m")
    assert it.alerts()[0].detail.startswith(f"No check-in for {gap}")


def test_a_name_that_two_places_now_share_finds_neither(story):
    it = story(tagged("a", name="Stairs", area="A")).until("1m")
    it.edit(tagged("a", name="Stairs", area="A"), tagged("b", name="Stairs", area="B"))
    with pytest.raises(Refusal, match="Several checkpoints"):
        it.until("2m").ask(AskVisits(checkpoint="stairs"))
