"""Alertmanager and Grafana as watchers, from the body of each webhook to the ledger."""

import pytest

from tests.support.parsing import request
from tests.support.sites import watcher
from tests.support.story import offset
from tests.support.webhooks import firing, grafana_test, resolved, webhook
from watchclock_ingest.features.watchers.reports import read_report
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.watchers.records import WatcherWebhook
from watchclock_shared.messages.wire import decode
from watchclock_shared.time.correction import ClockCorrection
from watchclock_timer.features.site_file.rules import WatcherTerms
from watchclock_timer.features.watchers.rules import Firing, WatcherState


def post(it, *alerts, **fields):
    return it.send(WatcherWebhook("certs", read_report(request(webhook(*alerts, **fields)))))


def spans(it, rule="signal"):
    return [(opened, ended, reason) for each, _, opened, ended, reason in it.told() if each == rule]


@pytest.fixture
def it(story):
    """One alert has been firing since the first minute."""
    return post(story(watcher()).until("1m"), firing())


def test_the_first_webhook_is_no_seed(it):
    (alert,) = it.alerts()
    assert alert.subject == "certs/a1"
    assert alert.status == "open"


def test_a_webhook_ends_only_what_it_calls_resolved(it):
    post(it.until("2m"), firing("b2"), group="Other")
    post(it.until("3m"), firing("c3"))
    post(it.until("4m"), resolved("c3"), resolved("never-heard-of"))
    assert spans(it) == [("1m", None, None), ("2m", None, None), ("3m", "4m", "gone")]


def test_a_repeat_is_no_news_even_with_new_figures(it):
    post(it.until("4h"), firing(annotations={"description": "94% used"}))
    assert len(it.feed()) == 1
    assert "94% used" in it.alerts()[0].detail


def test_an_alert_that_fires_again_at_once_is_new(it):
    post(it.until("2m"), resolved(ended="2m"))
    post(it.until("3m"), firing(started="150s"))
    assert spans(it) == [("1m", "2m", "gone"), ("3m", None, None)]


def test_a_retry_that_its_end_overtook_opens_nothing(it):
    post(it.until("2m"), resolved(), resolved("b2"))
    post(it.until("3m"), firing(), firing("b2"))
    assert spans(it) == [("1m", "2m", "gone")]


def test_an_alert_that_comes_back_later_with_its_old_start_is_new(it):
    post(it.until("2m"), resolved())
    post(it.until("7m"), firing())
    assert spans(it) == [("1m", "2m", "gone"), ("7m", None, None)]


def test_retries_from_an_earlier_firing_leave_the_next_alone(it):
    post(it.until("2m"), resolved(ended="2m"))
    post(it.until("3m"), firing(started="3m"))
    post(it.until("4m"), firing())
    post(it.until("5m"), resolved(ended="2m"))
    post(it.until("6m"), firing(started="3m"))
    assert spans(it) == [("1m", "2m", "gone"), ("3m", None, None)]


def test_two_servers_may_disagree_on_the_start_of_what_has_ended(it):
    post(it.until("2m"), firing("b2", started="90s"))
    post(it.until("9m"), resolved("b2", started="80s", ended="9m"))
    assert spans(it)[1] == ("2m", "9m", "gone")


@pytest.mark.parametrize(("acknowledged", "escalates_from"), [(True, "3h"), (False, "1m")])
def test_with_no_ends_sent_a_new_start_is_a_new_alert(it, acknowledged, escalates_from):
    if acknowledged:
        it.do(Acknowledge, [it.alerts()[0].id])
    post(it.until("3h"), firing(started="3h"))
    assert spans(it) == [("1m", "3h", "superseded"), ("3h", None, None)]
    assert offset(it.alerts()[1].escalate_from) == escalates_from


def test_with_no_ends_sent_only_an_acknowledged_alert_ends_after_a_week(it):
    post(it, firing("b2"), group="Other")
    it.do(Acknowledge, [it.alerts()[0].id])
    post(it.until("1d"), firing())
    assert spans(it.until("9d")) == [("1m", "8d", "gone"), ("1m", None, None)]
    it.do(Acknowledge, [it.alerts()[1].id])
    assert it.until("9d2h").alerts()[1].reason == "gone"


def test_each_of_grafanas_tests_is_an_alert_and_ends_by_itself(story):
    it = post(story(watcher()).until("1m"), grafana_test("1m"))
    post(it.until("2m"), grafana_test("2m"))
    assert spans(it.until("1h")) == [("1m", "2m", "superseded"), ("2m", "7m", "gone")]
    assert it.alerts()[0].title == "Test notification from Grafana"


def test_alerts_that_were_left_out_are_one_alert_until_all_fit(it):
    post(it.until("2m"), firing(), truncatedAlerts=3)
    post(it.until("3m"), firing(), truncatedAlerts=5)
    assert it.alerts()[1].detail.startswith("5 more")
    post(it.until("4m"), firing())
    assert spans(it) == [("1m", None, None), ("2m", "4m", "gone")]


def test_a_group_that_resolves_ends_its_alerts_that_did_not_fit(it):
    post(it, firing("other"), group="Other")
    post(it.until("2m"), firing("b2"), truncatedAlerts=1)
    post(it.until("3m"), resolved("b2"), truncatedAlerts=1)
    assert [alert.subject for alert in it.alerts() if alert.status != "resolved"] == ["certs/other"]


def test_quiet_is_no_fault(it):
    assert spans(it.until("30d"), "watcher_silent") == []


def test_quiet_is_a_fault_if_silent_after_is_written_even_at_its_default(story):
    it = story(watcher(silent_after="25h")).until("1h")
    post(it, firing(alertname="Watchdog", severity="none"))
    assert it.until("30h").told() == [("watcher_silent", "certs", "1d2h", None, None)]
    assert it.edit(watcher()).until("31h").alerts()[0].reason == "removed"


def test_a_watcher_that_never_sent_anything_alerts_until_its_first_webhook(story):
    it = post(story(watcher()).until("2d"), resolved())
    assert it.until("30d").told() == [("watcher_silent", "certs", "1d1h", "2d", "heard")]


def test_a_script_that_takes_the_watcher_over_is_expected_to_report(it):
    it.until("1h").report("disk").until("2d")
    assert spans(it) == [("1m", "1h", "gone"), ("1h", None, None)]
    assert spans(it, "watcher_silent") == [("1d2h", None, None)]


def test_a_watcher_that_returns_to_the_site_file_takes_up_its_alerts(it):
    it.until("2m").edit().until("10m").edit(watcher()).until("11m")
    post(it, firing())
    assert spans(it) == [("1m", None, None)]


def test_a_correction_of_our_clock_does_not_move_the_senders_times():
    state = WatcherState(since=0, firings={"a1": Firing(group="g", started=500, heard_at=500)})
    assert ClockCorrection(since=100, by=-50).applied_to(state).firings == {
        "a1": Firing("g", started=500, heard_at=450)
    }


def test_what_an_earlier_release_stored_is_a_script():
    assert not decode(WatcherState, '{"since": 1, "last_arrival": 2, "last_time": 2}').sends_webhooks
    assert not decode(WatcherTerms, '{"name": "certs", "silent_after": 1}').silent_after_is_written
