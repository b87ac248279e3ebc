"""The daily drill, from ingest to the wall, the targets and the record. The clock starts at 10:00."""

import pytest

from tests.support import history_page, report_formats
from tests.support.forms import open_form
from tests.support.pc import QUIET_BOX, YEAR, Pc
from tests.support.sites import HEADER, checkpoint, route, route_points, site, target
from tests.support.story import at
from watchclock_reports.client_pdf import covering_note
from watchclock_reports.document import document_of
from watchclock_shared.features.alerts.messages import Acknowledge, AskCritical
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.drills.messages import AskDrills
from watchclock_shared.features.drills.records import DrillAlarm
from watchclock_shared.time.durations import DAY, FOREVER, HOUR, SECOND
from watchclock_shared.time.instants import local, parse_time

TITLE = "Drill: this is only a test"


def header(time):
    return f'{HEADER}drill = "{time}"\n' if time else HEADER


def drills(it):
    return it.ask(AskDrills((0, FOREVER), limit=1000)).items


def outcomes(it):
    return [drill.outcome for drill in drills(it)]


def answer(it, role="guard"):
    it.do(Acknowledge, [drills(it)[-1].alert], None, role=role)


def test_it_goes_from_ingest_to_every_target_and_escalates(world):
    it = world(
        target(min_severity="critical", rules=["event"]), target("boss", after="5m"), header=header("10:01")
    )
    assert it.run("55s").alerts() == []
    (alert,) = it.run("10s").alerts()
    assert (alert.rule, alert.status) == ("drill", "notified")
    assert alert.detail.startswith("Nothing is wrong: this is the daily drill of 10:01.")
    assert (it.titles("phone"), it.titles("boss")) == ([TITLE], [])
    assert it.run("5m").titles("boss") == [TITLE]
    assert outcomes(it) == ["waiting"]


def test_a_guards_answer_ends_it_and_is_recorded(world):
    it = world(target(), target("boss", after="5m"), header=header("10:01")).run("5m")
    answer(it)
    first = drills(it)
    answer(it.run("1m"), role="supervisor")
    (drill,) = drills(it.run("5m"))
    assert [drill] == first
    assert (drill.outcome, drill.answered_by, drill.due_at) == ("answered", "a guard", at("1m"))
    assert drill.answered_in_seconds == (drill.answered_at - drill.at) // SECOND
    assert abs(drill.answered_in_seconds - 240) <= 1  # ingest looks at the clock once a second
    assert it.titles("boss") == []


def test_a_site_with_no_drill_has_no_trace_of_one(world):
    it = world(target()).run("2m")
    assert (it.alerts(), drills(it)) == ([], [])


@pytest.mark.parametrize("service", ["ingest", "timer", "notifier"])
def test_a_restart_does_not_sound_it_again(world, service):
    it = world(target(), header=header("10:01")).run("90s")
    answer(it)
    it.crash(service)
    it.run("2s").start(service)
    assert outcomes(it.run("30s")) == ["answered"]
    assert it.titles() == [TITLE]


@pytest.mark.parametrize(("off", "outcome"), [("20m", "waiting"), ("3h", "not_run")])
def test_it_runs_up_to_an_hour_late_and_is_otherwise_recorded_as_not_run(world, off, outcome):
    pc = Pc(world(header=header("10:01"))).run("10s").reboot(off)
    (drill,) = drills(pc.world)
    assert (drill.outcome, drill.due_at) == (outcome, at("1m"))
    assert drill.cause == (None if outcome == "waiting" else "off")


@pytest.mark.parametrize(("down", "expected"), [("20m", ("answered", 2)), ("70m", ("not_run", None))])
def test_a_timer_that_was_down_does_not_make_the_guard_look_slow(world, down, expected):
    pc = Pc(world(header=header("10:01"))).run("10s")
    pc.world.crash("timer")
    pc.run(down).world.start("timer")
    if outcomes(pc.run("2s").world) == ["waiting"]:
        answer(pc.world)
    (drill,) = drills(pc.world)
    assert (drill.outcome, drill.answered_in_seconds and max(drill.answered_in_seconds, 2)) == expected


def test_a_power_cut_before_the_answer_does_not_count_against_it(world):
    pc = Pc(world(header=header("10:01"))).run("90s").reboot("5h")
    answer(pc.world)
    assert drills(pc.world)[0].answered_in_seconds < 60


def test_a_time_that_has_just_passed_does_not_sound_when_it_is_set(world):
    it = world().run("10m")
    it.current.site = site(header=header("10:05"))
    assert drills(Pc(it).run("70m").world) == []


def test_a_clock_that_was_a_year_ahead_leaves_no_days_behind(world):
    pc = Pc(world(QUIET_BOX, header=header("12:00"))).run("1m").reboot(error=YEAR)
    pc.run("1m").set_error(0).run("1m")
    assert drills(pc.world) == []
    assert outcomes(pc.run("2h").world) == ["waiting"]


def sound(it, when):
    return it.until(when).send(DrillAlarm()).until(when).until(f"{when}1s")


def test_the_next_drill_replaces_one_that_nobody_answered_even_on_a_muted_site(story):
    it = story(QUIET_BOX, checkpoint(threshold="30d"), header=header("11:00"))
    it.do(MuteFor, "east", 5 * DAY, "Works")
    sound(sound(it, "1h"), "25h")
    it.do(Acknowledge, [drills(it)[0].alert], None)
    assert outcomes(it) == ["unanswered", "waiting"]


@pytest.mark.parametrize(
    ("edits", "owed"),
    [
        ([], ["Mon 15:00", "Tue 15:00"]),
        ([("2h", "10:30")], ["Mon 10:30", "Tue 10:30", "Wed 10:30"]),
        ([("2h", "09:00"), ("3h", "16:00")], ["Mon 16:00", "Tue 16:00"]),
        ([("2h", None)], []),
        ([("7h", None)], ["Mon 15:00"]),
        ([("7h", None), ("8h", "15:00")], ["Mon 15:00", "Tue 15:00"]),
        ([("2h", None), ("30h", "15:00")], []),
    ],
)
def test_each_day_on_which_it_was_set_owes_one_drill(story, edits, owed):
    it = story(header=header("15:00"))
    for when, time in edits:
        it.until(when).edit(header=header(time))
    zone = it.current.site.zone
    assert [f"{local(each.at, zone):%a %H:%M}" for each in drills(it.until("50h"))] == owed


@pytest.mark.parametrize("day", ["2026-03-29", "2026-10-25"])
def test_it_sounds_once_on_a_night_when_the_clocks_change(world, day):
    london = '[site]\nid = "test"\ntimezone = "Europe/London"\ndrill = "01:30"\n'
    start = parse_time(f"{day}T00:20:00Z", None, 0)
    pc = Pc(world(header=london, start=start)).run("150m")
    assert outcomes(pc.world) == ["waiting"]


@pytest.fixture
def four_days(website):
    it = website(QUIET_BOX, *route_points("north", "east", "south"), route(), header=header("11:00"))
    answer(sound(it, "1h").until("64m"))
    answer(sound(it, "25h").until("25h1m"))
    sound(it, "49h").until("72h").off_until("80h")
    answer(sound(it, "97h"))
    return it.until("98h")


def test_history_and_the_report_count_them(four_days):
    said = "3 of 5 drills answered, the slowest in 4 min; 1 not answered; 1 could not run."
    assert said in history_page.page(four_days)
    assert "Drills answered 3 of 5 1 missed 1 cannot tell the slowest in 4 min" in report_formats.pdf(
        four_days
    )
    note = covering_note(document_of(four_days.patrol_report()).front)
    assert "Drills answered: 3 of 5 (1 missed; 1 cannot tell; the slowest in 4 min)." in note
    assert "nobody answered the test alarm" in report_formats.page(four_days)
    one_day = {"from": "2026-03-10", "to": "2026-03-11"}
    assert "1 of 1 drills answered, the slowest in 1 min." in history_page.page(four_days, **one_day)
    assert "Drills answered" not in report_formats.page(four_days, route="night")


def test_the_api_and_the_page_list_each(four_days):
    first = four_days.api("drills", role="viewer", query_string={"limit": 3}).json
    rest = four_days.items("drills", cursor=first["next"])
    assert [(each["at"], each["answered_at"], each["answered_by"]) for each in first["items"] + rest] == [
        ("2026-03-09T03:00:00Z", "2026-03-09T03:04:00Z", "a guard"),
        ("2026-03-10T03:00:00Z", "2026-03-10T03:01:00Z", "a guard"),
        ("2026-03-11T03:00:00Z", None, None),
        ("2026-03-12T03:00:00Z", None, None),
        ("2026-03-13T03:00:00Z", "2026-03-13T03:00:01Z", "a guard"),
    ]
    page = history_page.page(four_days, "/drills")
    assert page.index("Could not run") < page.index("Not answered") < page.index("</bdi> in 4 min")


def test_days_that_are_no_longer_kept_are_not_said_to_have_had_none(story):
    it = story(header=f'{header("11:00")}keep_history = "2d"\n')
    for day in range(5):
        answer(sound(it, f"{24 * day + 1}h"))
    assert set(outcomes(it.until("100h"))) == {"answered"}
    assert len(drills(it)) < 5


def test_the_site_form_sets_and_clears_it(website):
    it = website().with_site_file().add_people("admin")
    admin = it.signed_in("admin")
    open_form(admin, "site").save(drill="00:00")
    assert it.current.site.settings.drill == 0
    assert "is not a time of day" in open_form(admin, "site").send(drill="nine").text
    open_form(admin, "site").save(drill="")
    assert it.current.site.settings.drill is None


def test_it_never_covers_a_real_alarm(story):
    it = story(QUIET_BOX, header=header("11:00")).until("59m").event("fall")
    critical = sound(it, "1h").ask(AskCritical())
    assert ([alert.rule for alert in critical.newest], critical.count) == (["event"], 2)


def test_a_timer_that_stops_while_it_waits_is_not_held_against_the_guard(world):
    pc = Pc(world(header=header("10:01"))).run("3m")
    pc.world.crash("timer")
    pc.run("40m").world.start("timer")
    answer(pc.run("3s").world)
    assert 90 <= drills(pc.world)[0].answered_in_seconds <= 130


def test_one_that_a_power_cut_ended_at_once_could_not_run(world):
    pc = Pc(world(header=header("10:01"))).run("65s").reboot("24h")
    assert [(drill.outcome, drill.cause) for drill in drills(pc.world)] == [
        ("not_run", "off"),
        ("waiting", None),
    ]


def test_trying_it_twice_leaves_no_mark(world):
    it = world(header=header("10:01")).run("90s")
    it.current.site = site(header=header("10:03"))
    assert [(drill.due_at, drill.outcome) for drill in drills(it.run("2m"))] == [(at("3m"), "waiting")]


def test_turning_it_off_ends_the_one_that_stands(story):
    it = sound(story(header=header("11:00")), "1h").until("2h").edit()
    assert (outcomes(it), it.alerts()[0].reason) == (["unanswered"], "removed")


def test_a_clock_that_is_behind_at_a_start_sounds_no_drill(world):
    pc = Pc(world(QUIET_BOX, header=header("08:30"))).run("40m").reboot(error=-2 * HOUR).run("1m")
    assert pc.alerts("drill") == []


def test_a_corrected_clock_does_not_sound_it_again(world):
    pc = Pc(world(QUIET_BOX, header=header("10:05"))).run("1m").reboot(error=40 * SECOND).run("5m")
    pc.set_error(0).run("1m").reboot().run("1m")
    assert len(pc.alerts("drill")) == 1


def test_a_change_of_zone_hides_no_day(story):
    it = (
        story(header=header("07:00").replace("Asia/Singapore", "UTC"))
        .until("1h")
        .edit(header=header("07:00"))
    )
    for day in (0, 1, 3):
        answer(sound(it, f"{24 * day + 21}h"))
    assert outcomes(it) == ["answered", "answered", "not_run", "answered"]
