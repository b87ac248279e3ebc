"""A withdrawn alert says when we learnt that it was wrong, and from which check-in."""

from dataclasses import replace

from tests.support.sites import checkpoint, device
from tests.support.story import at, offset
from watchclock_shared.features.alerts.words import say_withdrawal

BOX = device(heartbeat="30s")


def said(it, alert, names=None):
    return say_withdrawal(alert, it.current.site.zone, names or {})


def test_a_late_check_in_withdraws_a_standing_alert(story):
    it = story(BOX, checkpoint()).until("70m").visit(happened="50m").until("71m")
    (alert,) = it.alerts()
    assert alert.withdrawn_at == alert.resolved_at == at("70m")
    assert alert.withdrawn_by.at == at("50m")
    assert it.feed()[-1].data.withdrawn_by == alert.withdrawn_by


def test_an_alert_that_had_ended_is_withdrawn_when_the_evidence_arrives(story):
    it = story(BOX, checkpoint()).until("70m").visit().off_until("3d").visit(happened="50m").until("3d1m")
    (alert,) = it.patrol_report().withdrawals
    assert alert.resolved_at == at("70m")
    assert said(it, alert) == (
        "Withdrawn on Thu 12 Mar 2026 10:00:00. The check-in of Mon 9 Mar 2026 10:50:00, "
        "which arrived on Thu 12 Mar 2026 10:00:00, showed that it was not overdue."
    )


def test_a_check_in_at_a_covering_point_is_named(story):
    it = story(BOX, checkpoint("desk", rule="post", covered_by=["east"]), checkpoint(threshold="9h"))
    (alert,) = it.until("70m").visit(happened="50m").until("71m").alerts()
    assert "10:50:00 at East Corner, which arrived" in said(it, alert, {"east": "East Corner"})


def test_a_visit_that_gains_a_length_is_named_with_it(story):
    it = story(BOX, checkpoint("desk", rule="post")).until("5m").event("person", "desk")
    (alert,) = it.until("90m").event("person", "desk", active=False).until("91m").alerts()
    assert alert.withdrawn_at == at("90m")
    assert "Someone was there from Mon 9 Mar 2026 10:05:00 until 11:30:00" in said(it, alert)


def test_a_raised_threshold_names_no_check_in(story):
    it = story(BOX, checkpoint()).until("5m").visit().until("70m")
    (alert,) = it.edit(BOX, checkpoint(threshold="2h")).until("71m").alerts()
    assert offset(alert.withdrawn_at) == offset(at("70m"))
    assert alert.withdrawn_by is None
    assert "such as a longer threshold" in said(it, alert)


def test_an_alert_that_was_right_after_all_loses_its_withdrawal(story):
    it = story(BOX, checkpoint()).until("65m").visit(happened="55m").until("66m")
    assert it.alerts()[0].withdrawn_by.at == at("55m")
    it.visit(happened="56m").until("67m").visit(happened="57m").until("68m")  # its clock is 10 min slow
    alert = next(each for each in it.alerts() if each.rule == "patrol")
    assert alert.reason == "visited"
    assert alert.withdrawn_at is None
    assert alert.withdrawn_by is None


def test_an_older_withdrawal_is_given_no_date(story):
    it = story(BOX, checkpoint()).until("70m").visit(happened="50m").until("71m")
    older = replace(it.alerts()[0], withdrawn_at=None, withdrawn_by=None)
    assert (
        said(it, older) == "Withdrawn by later evidence. When that came, and what it was, was not recorded."
    )
