"""Rounds on real processes."""

from tests.support import sites
from tests.support.waiting import eventually


def test_a_skipped_round_of_twelve_points_is_one_alert_and_one_push_and_so_is_a_dead_box(install, receiver):
    """Two routes, each with a box of its own, so as to wait only once."""
    parts = [sites.target(url=receiver.url())]
    for name, silent_after in [("alive", "2m"), ("dead", "2s")]:
        points = [f"{name}-{number}" for number in range(12)]
        parts += [
            sites.device(name, heartbeat="1s", silent_after=silent_after),
            sites.route_points(*points, device=name),
            sites.route(name, points, every="5s", within="2s", early="0s"),
        ]
    site = install(*parts).start()

    def verdicts(route):
        return [each["verdict"] for each in site.items("rounds", route=route) if each["verdict"]]

    eventually(lambda: site.event("alive").ok and site.items("alerts", rule="round"))
    assert site.api("routes/alive/mute", "POST", json={"for": "5m", "reason": "one is enough"}).ok
    eventually(lambda: verdicts("dead") and all(alert["told"] for alert in site.items("alerts")), 40)

    assert set(verdicts("dead")) == {"unverified"}
    (silence,) = site.items("alerts", rule="device_silent")
    assert silence["subject"] == "dead"
    # On a busy machine a second round can fall due before the mute.
    skipped = site.items("alerts", rule="round")
    assert 1 <= len(skipped) <= verdicts("alive").count("missed")
    assert {(alert["subject"], alert["facts"]["missed"]) for alert in skipped} == {("alive", 12)}
    assert len(site.items("alerts")) == len(skipped) + 1
    pushes = [each.body.decode() for each in receiver.accepted]
    assert len(pushes) <= len(skipped) + 1
    assert sum(silence["title"] in push for push in pushes) == 1
    assert any(skipped[0]["title"] in push for push in pushes)
