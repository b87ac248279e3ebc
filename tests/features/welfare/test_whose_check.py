"""A welfare check belongs to the guard who answered it. A check is due after 30 minutes."""

import pytest

from tests.support.sites import checkpoint, device, tagged, welfare
from tests.support.story import at, offset, who
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.book.messages import WriteEntry
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.people.messages import RosterEntry, SetRoster
from watchclock_shared.features.phones.records import UnreadPhoto
from watchclock_shared.features.shifts.messages import SignOff, SignOffOther, SignOn
from watchclock_shared.features.welfare.messages import SayReached
from watchclock_shared.time.durations import MINUTE

ROOF = tagged(name="Roof door", threshold="9d")


def ok(night, by="Aisha", check="lone", **fields):
    return night.scan(check, by=by, how="phone", **fields)


def does(night, command, *arguments, by="Aisha", **fields):
    signature = {"id": night.rpc.new_id(), "author": by, "author_id": who(by).id, "role": "guard"}
    night.ask(command(*arguments, **signature, **fields))
    return night


def writes(night, **fields):
    return does(night, WriteEntry, key=night.rpc.new_id(), text="All quiet", **fields)


def calls(night):
    return [
        (each.subject, offset(each.since), each.reason) for each in night.alerts() if each.rule == "welfare"
    ]


def holders(night, *checks):
    return [night.point(check).held_by for check in checks or ["lone"]]


def test_nothing_that_a_searcher_does_ends_the_missing_guards_alert(story):
    night = story(welfare(duty="10:00-11:00"), ROOF).until("5m").scan().until("40m").scan(by="Ben")
    does(writes(night, by="Ben"), Acknowledge, [night.alerts()[0].id], by="Ben")
    night.restart_timer(at("50m"))
    night.until("70m").scan(by="Ben").until("71m")
    assert (calls(night), holders(night)) == ([("lone", "5m", None)], ["Aisha"])
    assert "last heard from Aisha at Roof door" in night.alerts()[0].detail
    night.scan().until("72m")
    assert (calls(night), holders(night)) == ([("lone", "5m", "visited")], [None])


@pytest.mark.parametrize(
    "deed",
    [
        writes,
        lambda night: does(night, SignOn),
        lambda night: night.scan("yard"),
        lambda night: night.event("access", "door", badge="77"),
        lambda night: night.send(UnreadPhoto(id="1", by=who("Aisha"), photo=None)),
        lambda night: night.send(Panic(id="1", by=who("Aisha"))),
    ],
    ids=["an entry", "signing on", "a scan off his beat", "his badge", "a bad photograph", "a panic"],
)
def test_anything_that_the_holder_does_is_a_sign_of_life(story, deed):
    points = [ROOF, tagged("yard", "9d"), checkpoint("door", threshold="9d")]
    night = story(device(heartbeat="30s"), welfare(covered_by=["roof"]), *points)
    night.ask(SetRoster([RosterEntry(who("Aisha").id, "Aisha", ["77"])]))
    deed(ok(night.until("1m")).until("20m")).until("55m")
    assert calls(night) == [("lone", "20m", None)]


def test_the_alert_still_says_where_to_look_after_she_has_tapped(story):
    night = ok(ok(story(welfare(), ROOF).until("5m").scan().until("8m")).until("10m")).until("41m")
    assert "last heard from Aisha at 10:10; last seen at Roof door at 10:05." in night.alerts()[0].detail


def test_the_alert_still_says_where_to_look_if_his_last_word_had_no_place(story):
    night = writes(story(welfare(), ROOF).until("5m").scan().until("10m")).until("41m")
    assert "last heard from Aisha at 10:10; last seen at Roof door at 10:05." in night.alerts()[0].detail


def test_an_entry_that_waited_on_his_phone_withdraws_the_alert(story):
    night = ok(story(welfare()).until("1m")).until("40m")
    assert calls(writes(night, age=15 * MINUTE).until("41m")) == [("lone", "1m", "withdrawn")]


def test_what_he_does_while_judged_time_is_behind_still_counts_from_when_he_did_it(story):
    night = ok(story(welfare()).until("1m")).until("10m")
    night.time.move_to(at("25m"))
    writes(night).restart_timer(at("26m"))
    assert calls(night.until("56m")) == [("lone", "25m", None)]


def test_two_lone_workers_each_say_which_check_is_theirs_and_then_need_only_scan(story):
    night = story(welfare(), welfare("tower"), ROOF).until("1m").scan().until("2m")
    assert holders(night, "lone", "tower") == [None, None]
    ok(night, check="tower").until("3m").scan().until("4m")
    assert holders(night, "lone", "tower") == [None, "Aisha"]
    night.scan(by="Ben").until("20m").scan().until("40m")
    assert holders(night, "lone", "tower") == ["Ben", "Aisha"]
    assert calls(night) == [("lone", "4m", None)]


def test_another_takes_it_over_on_purpose_and_a_late_tap_does_not_take_it_back(story):
    night = ok(ok(story(welfare(), ROOF).until("1m")).until("20m"), by="Ben")
    ok(night.until("25m"), age="10m").scan().until("51m")
    assert (holders(night), calls(night)) == (["Ben"], [("lone", "20m", None)])


@pytest.mark.parametrize(
    "leaving",
    [lambda night: does(night, SignOff), lambda night: night.do(SignOffOther, 1)],
    ids=["he", "Sam"],
)
def test_signing_off_frees_it_for_the_next_guard(story, leaving):
    night = ok(does(story(welfare(), ROOF).until("1m"), SignOn)).until("10m")
    leaving(night)
    assert holders(night.until("11m")) == [None]
    assert holders(night.scan(by="Ben").until("12m")) == ["Ben"]


def test_it_stays_with_a_missing_guard_whoever_signs_him_off(story):
    night = ok(does(story(welfare(), ROOF).until("1m"), SignOn)).until("40m")
    night.do(SignOffOther, 1)
    assert calls(night.until("41m").scan(by="Ben").until("42m")) == [("lone", "1m", None)]


def test_the_next_duty_starts_with_nobodys(story):
    night = ok(story(welfare(duty="10:00-10:40"), ROOF).until("15m")).until("1d1m")
    assert holders(night) == [None]
    assert holders(night.scan(by="Ben").until("1d2m")) == ["Ben"]


@pytest.mark.parametrize("judged_until", ["40m", "35m"])
def test_a_supervisor_who_has_reached_him_ends_the_alert_and_his_countdown_starts_again(story, judged_until):
    night = ok(story(welfare()).until("1m")).until(judged_until)
    night.time.move_to(at("40m"))
    for _ in range(2):
        night.do(SayReached, night.alerts()[0].id, "Flat battery")
    assert calls(night) == [("lone", "1m", "reached")]
    assert night.alerts()[0].acked_by == "a supervisor"
    assert calls(night.until("71m")) == [("lone", "1m", "reached"), ("lone", "40m", None)]
    assert "last heard from Aisha at 10:40" in night.alerts()[1].detail
    assert night.verdicts()[0] == ("lone", "1m", "40m", "missed")


def test_no_other_alert_is_ended_that_way(story):
    night = story(tagged()).until("2h")
    with pytest.raises(Refusal, match="not about a welfare check"):
        night.do(SayReached, night.alerts()[0].id)


def test_only_a_supervisor_is_offered_that_and_history_says_who_did_it(website):
    web = ok(website(welfare()).add_people("guard", "supervisor").until("1m")).until("40m")
    assert "I have reached them" not in web.signed_in("guard").get("/").text
    assert "I have reached them" in web.signed_in("supervisor").get("/").text
    (alert,) = web.items("alerts")
    assert web.api(f"alerts/{alert['id']}/reached", "POST", "supervisor").status_code == 200
    history = web.until("41m").signed_in("guard").get("/history").text
    assert "reached the guard who had missed a welfare check" in history
    assert web.items("checkpoints")[0]["held_by"] == "Aisha"


def test_a_tap_that_arrives_late_takes_nothing_from_a_guard_who_has_tapped_since(story):
    night = ok(ok(story(welfare(), ROOF).until("1m")).until("20m"))
    ok(night.until("25m"), by="Ben", age="15m").until("45m").scan(by="Ben").until("55m")
    assert (calls(night), holders(night)) == ([("lone", "20m", None)], ["Aisha"])


@pytest.mark.parametrize("age", ["5m", "0s"], ids=["sent late", "on her way out"])
def test_a_guard_who_has_signed_off_takes_no_check_by_a_scan(story, age):
    night = does(does(story(welfare(), ROOF).until("1m"), SignOn).until("20m"), SignOff)
    night.until("21m").scan(age=age).until("30m").scan(by="Ben").until("59m")
    assert (calls(night), holders(night)) == ([], ["Ben"])


def with_a_door(story):
    door = checkpoint("door", threshold="9d")
    return story(device(heartbeat="30s"), welfare(covered_by=["roof", "door"]), ROOF, door).until("1m")


def test_a_badge_that_is_nobodys_gives_way_to_a_guard(story):
    night = with_a_door(story).event("access", "door", badge="99").until("2m")
    assert holders(night) == [None]
    night.until("10m").scan().until("35m")
    assert (calls(night), holders(night)) == ([], ["Aisha"])


def test_a_searcher_who_passes_a_point_that_names_nobody_ends_no_alert(story):
    night = ok(with_a_door(story)).until("40m").event("access", "door").until("41m")
    assert calls(night) == [("lone", "1m", None)]
