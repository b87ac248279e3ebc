import pytest

from tests.support.actions import people_did
from tests.support.sites import checkpoint, device, table, watcher
from tests.support.story import at, offset
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge, AcknowledgeAll, AddNote
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.features.watchers.records import Condition
from watchclock_shared.messages.alerts import AskAlerts, AskFeed

BOX = device(heartbeat="30s")


@pytest.mark.parametrize(
    ("kind", "severity"),
    [
        ("fall", "critical"),
        ("fire", "critical"),
        ("intrusion", "warning"),
        ("parking", "warning"),
        ("motion", None),
        ("dog", None),
    ],
)
def test_default_alarms(story, kind, severity):
    assert [alert.severity for alert in story(BOX).event(kind).alerts()] == ([severity] if severity else [])


def test_the_first_matching_alarm_wins(story):
    it = story(
        BOX,
        table("alarm", kind="parking", source="Bay", severity="off"),
        table("alarm", kind="parking", duty="09:00-11:00", title="Car on the driveway", severity="info"),
        table("alarm", kind="Dog"),
    )
    it.event("parking", "bay").event("parking", "drive").event("dog").until("2h").event("parking", "lane")
    assert [(a.title, a.severity) for a in it.alerts()] == [
        ("Car on the driveway: drive", "info"),
        ("Dog: gate", "warning"),
        ("Vehicle parked: lane", "warning"),
    ]


def test_a_visit_raises_no_default_alarm(story):
    it = story(BOX, checkpoint(kinds="line_crossing")).event("line_crossing", "east")
    assert it.alerts() == []
    assert it.point().last_seen_at == at("0s")


def test_repeats_join_and_a_later_one_takes_over_the_escalation_clock(story):
    it = story(BOX).event("intrusion").until("2m").event("intrusion").until("4m1s").event("intrusion")
    older, newer = it.alerts()
    assert older.count == 2
    assert older.reason == "superseded"
    assert newer.status == "open"
    assert newer.escalate_from == at("0s")
    assert len(it.feed()) == 3


def test_an_event_is_handled_once_acknowledged_and_quiet(story):
    it = story(BOX).event("fall").until("10s")
    it.do(Acknowledge, [it.alerts()[0].id], "On my way", role="guard")
    (alert,) = it.until("20s").event("fall").until("49s").alerts()
    assert alert.status == "acked"
    assert alert.acked_by == "a guard"
    assert alert.note == "On my way"
    assert it.until("1m").told() == [("event", "box/gate/fall", "0s", "50s", "handled")]


def test_a_picture_that_follows_joins_its_event_and_alert(story):
    same = {"id": "7", "time": at("0s")}
    it = story(BOX).event("intrusion", **same).event("intrusion", **same, picture="abc.jpg")
    assert (
        [event.picture for event in it.events()] == [it.alerts()[0].picture] == ["/api/v1/pictures/abc.jpg"]
    )


def test_a_watchers_first_report_is_absorbed_and_what_returns_opens_again(story):
    it = story(watcher()).report("a", "b")
    assert [(a.status, a.seeded) for a in it.alerts()] == [("acked", True)] * 2
    assert it.feed() == []
    it.until("1m").report("b", "c").report("b", "c").until("2m").report("a", "b", "c")
    assert it.told() == [
        ("signal", "certs/a", "0s", "1m", "gone"),
        ("signal", "certs/b", "0s", None, None),
        ("signal", "certs/c", "1m", None, None),
        ("signal", "certs/a", "2m", None, None),
    ]


def test_an_empty_first_report_is_the_seed(story):
    assert [a.seeded for a in story(watcher()).report().report("a").alerts()] == [False]


def test_an_older_report_changes_nothing_and_a_future_one_shuts_nothing_out(story):
    it = story(watcher()).report().until("10m").report("a", time="9d").report(time="5m")
    assert it.alerts()[0].status == "open"
    assert it.until("11m").report(time="11m").alerts()[0].reason == "gone"


def test_a_changing_detail_is_not_news(story):
    it = (
        story(watcher())
        .report()
        .report(Condition("a", detail="9 days"))
        .report(Condition("a", detail="8 days"))
    )
    assert it.alerts()[0].detail == "8 days"
    assert len(it.feed()) == 1


def test_a_watcher_that_stops(story):
    it = story(watcher(silent_after="2h")).until("1h").report().until("5h").report()
    assert it.told() == [("watcher_silent", "certs", "3h", "5h", "heard")]


def test_time_switched_off_does_not_count_against_a_watcher(story):
    it = story(watcher(silent_after="2h")).until("1h").report().until("2h").off_until("10h").until("12h")
    assert [offset(alert.opened_at) for alert in it.alerts() if alert.rule == "watcher_silent"] == ["11h"]


def test_acknowledging_all_spares_what_opened_after_the_screen_was_drawn(story):
    it = story(watcher()).report().report("a", "b")
    newest = it.ask(AskBoard()).newest_waiting
    it.report("a", "b", "c").do(AcknowledgeAll, newest, role="guard")
    assert [alert.status for alert in it.alerts()] == ["acked", "acked", "open"]


def test_a_bulk_acknowledgement_with_an_unknown_id_changes_nothing(story):
    it = story(BOX).event("fall")
    with pytest.raises(Refusal, match="no such alert"):
        it.do(Acknowledge, [it.alerts()[0].id, "1-someone-elses"])
    assert it.event("motion").alerts()[0].status == "open"


def test_what_resolved_unseen_stays_in_view_for_twelve_hours(story):
    it = story(watcher()).report().report("a", "b").report()
    it.do(Acknowledge, [it.alerts()[0].id])
    assert [alert.subject for alert in it.until("11h59m").ask(AskBoard()).unseen] == ["certs/b"]
    assert it.until("12h1m").ask(AskBoard()).unseen == []


def test_every_action_has_its_author(story):
    it = story(BOX).event("fall").until("1m")
    it.do(AddNote, it.alerts()[0].id, "Called an ambulance", role="guard")
    (action,) = people_did(it.timer)
    assert offset(action.at) == "1m"
    assert action.author == "a guard"
    assert action.text == "Called an ambulance"


def test_the_feed_is_numbered_paged_and_refuses_a_cursor_that_is_not_its_own(story):
    it = story(watcher()).report().report("a", "b").report("b")
    first = it.ask(AskFeed(0, 2))
    rest = it.ask(AskFeed(int(first.next), 2, first.items[-1].id))
    assert [(e.sequence[-2:], e.type) for e in first.items + rest.items] == [
        ("01", "watchclock.alert.open"),
        ("02", "watchclock.alert.open"),
        ("03", "watchclock.alert.resolve"),
    ]
    for broken in (AskFeed(4, 2), AskFeed(2, 2, "another-2")):
        with pytest.raises(Refusal) as refused:
            it.ask(broken)
        assert refused.value.status == 410


def test_filters_treat_text_as_text(story):
    it = story(watcher()).report().report("100%", "x' OR 1=1 --", "plain")
    assert [a.subject for a in it.ask(AskAlerts(text="%")).items] == ["certs/100%"]
    assert len(it.ask(AskAlerts(subject="certs/x' OR 1=1 --")).items) == 1
