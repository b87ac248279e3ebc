"""From a broker's messages all the way to verdicts: the real intake, feeding the real timer."""

import json
from pathlib import Path

import pytest

from tests.support.mqtt_line import GONE, Line
from tests.support.sites import checkpoint, table
from tests.support.story import at
from tests.support.users_broker import frigate_event
from watchclock_shared.time.durations import SECOND

DESK = checkpoint("desk", rule="post", threshold="5m")
YARD = checkpoint("yard", threshold="10m", kinds="person")


class Chain:
    """Unless `vouching` is off, the hub says that the desk's and the yard's cameras or sensors work."""

    def __init__(self, story, folder, format, point, vouching=True, **keys):
        folder.mkdir()
        self.line = Line(folder, format, point, **keys)
        self.it = story(table("device", id="box", format=format, mqtt="mqtt://192.0.2.1", **keys), point)
        self.frames = {"desk": 5, "yard": 5} if vouching and format == "frigate" else {}
        self.available = ["desk", "yard"] if vouching and format == "zigbee2mqtt" else []
        if format in ("frigate", "zigbee2mqtt"):
            self.hear("frigate/available" if format == "frigate" else "zigbee2mqtt/bridge/state", "online")
        self._retained()

    def _retained(self):
        for name in self.available:
            self.hear(f"zigbee2mqtt/{name}/availability", "online", retained=True)
        return self._pass_on()

    def hear(self, topic, payload, **flags):
        self.line.hear(topic, payload, **flags)
        return self._pass_on()

    def track(self, *arguments, **fields):
        """A frame is a little older than the message about it."""
        return self.hear("frigate/events", frigate_event(*arguments, at=self.line.time.now - 200, **fields))

    def until(self, when):
        while self.line.time.now < at(when):
            self.line.wait(20 * SECOND)
            if self.frames:
                cameras = {name: {"camera_fps": rate} for name, rate in self.frames.items()}
                self.line.hear("frigate/stats", {"cameras": cameras})
            self.line.intake.answered()
            self._pass_on()
        self.it.until(when)
        return self

    def sits(self, first_minute, last_minute):
        for minute in range(first_minute, last_minute + 1):
            self.until(f"{minute}m").track("update", camera="desk")
        return self

    def reconnects(self):
        self.line.intake.lost(GONE)
        return self._retained()

    def _pass_on(self):
        for record in self.line.records():
            self.line.wait(1)  # each has a stamp of its own, so the timer may judge between any two
            self.it.hear(self.line.time.now, record)
        return self


@pytest.fixture
def chain(story, tmp_path):
    return lambda *arguments, **keys: Chain(story, tmp_path / "ingest", *arguments, **keys)


@pytest.mark.parametrize("last_words", [[], ["end"], ["update", "end"]])
def test_a_camera_that_stops_with_someone_in_view_stays_blind(chain, last_words):
    site = (
        chain("frigate", YARD).until("1m").track("new").until("2m").hear("frigate/yard/detect/state", "OFF")
    )
    for word in last_words:
        site.track(word)
    it = site.until("15m").it
    assert [verdict for *_, verdict in it.verdicts()] == ["unverified"]
    assert [(alert.title, alert.status) for alert in it.alerts()] == [("Device offline: yard", "open")]


def test_a_camera_that_stops_does_not_hide_the_patrol_that_was_missed_before(chain):
    site = chain("frigate", YARD).until("20m").hear("frigate/yard/status/detect", "offline").until("21m")
    assert site.it.verdicts() == [("yard", "0s", None, "missed")]


def test_the_event_that_shows_a_camera_to_be_back_holds_the_post(chain):
    site = chain("frigate", DESK).sits(1, 1).hear("frigate/desk/status/detect", "offline")
    it = site.until("2m").track("new", camera="desk").sits(3, 12).it
    assert it.verdicts() == []


def seated_through_an_outage(chain):
    site = chain("zigbee2mqtt", DESK)
    for when, present in (("20s", True), ("40s", False), ("1m", True)):
        site.until(when).hear("zigbee2mqtt/desk", {"presence": present})
    return site.until("2m").reconnects()


@pytest.mark.parametrize("retained", [[], [True], [False]])
def test_a_sensor_that_has_not_spoken_since_an_outage_blames_nobody(chain, retained):
    site = seated_through_an_outage(chain)
    for present in retained:
        site.hear("zigbee2mqtt/desk", {"presence": present}, retained=True)
    assert site.until("10m").it.verdicts() == [("desk", "2m", None, "unverified")]
    site.hear("zigbee2mqtt/desk", {"presence": False})
    assert site.until("16m").it.verdicts() == [("desk", "2m", None, "missed")]


def test_a_sensor_that_still_sees_him_after_an_outage_holds_the_post_again(chain):
    site = seated_through_an_outage(chain).until("3m").hear("zigbee2mqtt/desk", {"presence": True})
    assert site.until("10m").it.verdicts() == []
    assert site.it.point("desk").present


def test_a_subscriber_that_leaves_for_good_ends_its_presences(chain):
    site = chain("zigbee2mqtt", DESK).until("1m").hear("zigbee2mqtt/desk", {"presence": True}).until("2m")
    site.line.intake.leaving()
    assert site.until("8m").it.verdicts() == [("desk", "2m", None, "missed")]


@pytest.mark.parametrize("topic", ["zigbee2mqtt/bridge/state", "zigbee2mqtt/desk/availability"])
def test_a_sensor_that_still_sees_him_after_being_offline_holds_the_post_again(chain, topic):
    site = chain("zigbee2mqtt", DESK)
    for when, present in (("20s", True), ("40s", False), ("1m", True)):
        site.until(when).hear("zigbee2mqtt/desk", {"presence": present})
    site.until("2m").hear(topic, "offline").until("140s").hear(topic, "online")
    assert site.until("3m").hear("zigbee2mqtt/desk", {"presence": True}).until("10m").it.verdicts() == []


def test_the_first_guard_that_frigate_sees_holds_the_post(chain):
    assert chain("frigate", DESK).sits(1, 10).it.alerts() == []


def test_the_first_guard_that_a_zigbee_sensor_sees_holds_the_post(chain):
    site = chain("zigbee2mqtt", DESK).until("1m").hear("zigbee2mqtt/desk", {"presence": True})
    assert site.until("10m").it.alerts() == []


def test_frigates_order_counts_even_where_its_times_disagree(chain):
    site = chain("frigate", DESK).until("1m").track("new", "a", camera="desk").until("2m")
    site.track("end", "a", camera="desk")
    site.hear("frigate/events", frigate_event("new", at=at("119s"), camera="desk"))
    assert site.sits(3, 10).it.alerts() == []


def test_a_person_whom_frigate_never_mentions_again_holds_nothing(chain):
    site = chain("frigate", DESK).sits(1, 1).track("end", camera="desk").until("2m")
    # Frigate's clock is ahead, and the record is stamped a moment after the message was read.
    site.line.hear("frigate/events", frigate_event("new", "b", at=at("121s"), camera="desk"))
    site.line.wait(1)
    assert [verdict for *_, verdict in site.hear("frigate/events", "").until("15m").it.verdicts()] == [
        "missed"
    ]


def verdicts(site):
    return {name: verdict for name, _, _, verdict in site.it.verdicts()}


def offline(site):
    return [(alert.title, alert.reason) for alert in site.it.alerts() if alert.rule == "device_silent"]


def test_a_camera_with_no_frames_in_frigates_stats_is_one_alert_whatever_its_zones(chain):
    points = "".join(checkpoint(name, threshold="10m", kinds="person") for name in ("gate", "bins", "lobby"))
    site = chain("frigate", points, vouching=False)
    site.frames = {"yard": 5, "lobby": 5}
    site.until("1m").track("new", zones=["gate", "bins"]).track("end").until("3m").frames = {}
    dead = json.loads(
        (Path(__file__).parent / "mqtt-samples/frigate-0.16-stats-dead-camera.json").read_text()
    )
    for minute in range(4, 16):
        site.until(f"{minute}m").hear("frigate/stats", dead)
    assert verdicts(site) == {"gate": "unverified", "bins": "unverified", "lobby": "missed"}
    assert offline(site) == [("Device offline: yard", None)]
    assert "its 2 checkpoints" in site.it.alerts()[0].detail
    site.frames = {"yard": 5, "lobby": 5}
    assert offline(site.until("17m")) == [("Device offline: yard", "heard")]


def test_a_camera_that_works_is_still_watched_beside_a_dead_one(chain):
    site = chain("frigate", DESK + YARD).until("1m")
    site.frames["yard"] = 0
    assert verdicts(site.until("15m")) == {"desk": "missed", "yard": "unverified"}


def test_a_frigate_that_stops_its_stats_vouches_only_until_the_last(chain):
    site = chain("frigate", YARD).until("9m")
    site.frames = {}
    (lapse,) = site.until("20m").it.lapses()
    assert lapse.verdict == "unverified"
    assert [(each.cause, each.start) for each in lapse.doubtful][-1] == (
        "hub",
        pytest.approx(at("9m"), abs=100),
    )


def test_a_frigate_that_has_just_started_has_no_frames_yet_and_no_fault(chain):
    site = chain("frigate", YARD, vouching=False)
    site.hear("frigate/stats", {"cameras": {"yard": {"camera_fps": 0}}, "service": {"uptime": 25}})
    assert offline(site.until("1m")) == []


@pytest.mark.parametrize(
    ("availability", "own", "verdict"),
    [
        ({"enabled": True}, None, "missed"),
        ({}, None, "missed"),
        ({"enabled": False}, None, "unverified"),
        (False, None, "unverified"),
        (False, {"timeout": 60}, "missed"),
        ({"enabled": True}, False, "unverified"),
    ],
)
def test_an_online_that_zigbee2mqtt_no_longer_keeps_up_vouches_for_nothing(chain, availability, own, verdict):
    devices = {"0x01": {"friendly_name": "Desk", "availability": own}}
    info = {"config": {"availability": availability, "devices": devices}}
    site = chain("zigbee2mqtt", DESK).hear("zigbee2mqtt/bridge/info", info, retained=True)
    assert verdicts(site.until("10m")) == {"desk": verdict}


def test_a_button_without_availability_blames_nobody_until_that_is_switched_on(chain):
    site = chain("zigbee2mqtt", DESK, vouching=False).until("1m")
    site.hear("zigbee2mqtt/desk", {"action": "single"}).until("10m")
    assert verdicts(site) == {"desk": "unverified"}
    assert [alert.title for alert in site.it.alerts()] == ["Presence not confirmed: desk"]
    site.hear("zigbee2mqtt/desk/availability", "online")
    assert verdicts(site.until("16m")) == {"desk": "missed"}


TWO_BUTTONS = checkpoint("a", threshold="10m") + checkpoint("b", threshold="10m")


def test_another_senders_event_leaves_the_dead_ones_points_in_doubt(chain):
    site = chain("native", TWO_BUTTONS, topic="buttons/#").until("1m")
    for name in "ab":
        site.hear(f"buttons/{name}/status", "online").hear(f"buttons/{name}/press", {"source": name})
    site.until("4m").hear("buttons/a/status", "offline").hear("buttons/b/press", {"source": "b"})
    assert verdicts(site.until("20m")) == {"a": "unverified", "b": "missed"}
    assert verdicts(site.hear("buttons/a/press", {"source": "a"}).until("40m"))["a"] == "missed"


@pytest.mark.parametrize("will", ["buttons/a-status", "buttons/status/a", "buttons/a/status"])
def test_a_will_that_cannot_be_tied_to_a_point_puts_in_doubt_each_that_is_not_heard_after_it(chain, will):
    site = chain("native", TWO_BUTTONS, topic="buttons/#").until("1m")
    site.hear("buttons/events", {"source": "a"}).until("4m").hear(will, "offline")
    site.until("260s").hear("buttons/events", {"source": "b"})
    assert verdicts(site.until("20m")) == {"a": "unverified", "b": "missed"}


def test_a_lone_sender_that_goes_offline_is_one_alert(chain):
    site = chain("native", TWO_BUTTONS, topic="buttons/#").until("1m")
    site.hear("buttons/box/press", {"source": "a"}).hear("buttons/box/status", "offline").until("5m")
    site.hear("buttons/box/status", "online").until("6m")
    assert offline(site) == [("Device silent: box", "heard")]


@pytest.mark.parametrize("will", ["buttons/%s/status", "buttons/status/%s"])
@pytest.mark.parametrize("back", ["online", ""])
def test_a_dead_sender_is_told_of_though_no_checkpoint_is_known_to_be_its_own(chain, will, back):
    site = chain("native", TWO_BUTTONS, topic="buttons/#").until("1m")
    site.hear(will % "panic", "online").hear(will % "b", "online").until("4m").hear(will % "panic", "offline")
    assert offline(site.until("6m")) == [("Device silent: box", None)]
    assert [reason for _, reason in offline(site.hear(will % "panic", back))] == ["heard"]


def test_a_dead_sender_is_told_of_once_beside_one_that_has_no_will(chain):
    site = chain("native", TWO_BUTTONS, topic="buttons/#").until("1m")
    site.hear("buttons/a/press", {"source": "a"}).hear("buttons/b/press", {"source": "b"})
    site.hear("buttons/a/status", "offline").until("5m").hear("buttons/b/press", {"source": "b"})
    assert verdicts(site.until("20m")) == {"a": "unverified", "b": "missed"}
    assert len(offline(site)) == 1


def test_a_press_that_waited_at_the_broker_does_not_vouch_for_a_sender_that_has_died_since(chain):
    site = chain("native", TWO_BUTTONS, topic="buttons/#").until("1m")
    site.hear("buttons/b/status", "online", retained=True).hear("buttons/a/status", "offline", retained=True)
    site.hear("buttons/a/press", {"source": "a"}, queued=True).hear("buttons/b/press", {"source": "b"})
    assert verdicts(site.until("30m")) == {"a": "unverified", "b": "missed"}


def test_a_panic_that_waited_at_the_broker_is_raised_though_its_sender_is_offline(chain):
    site = chain("native", TWO_BUTTONS, topic="buttons/#").until("1m").hear("buttons/a/status", "offline")
    site.until("3m").hear("buttons/a/press", {"source": "a", "kind": "panic"}, queued=True).until("4m")
    assert [alert.severity for alert in site.it.alerts() if alert.rule == "event"] == ["critical"]


def test_two_senders_that_lose_power_together_are_one_alert(chain):
    site = chain("native", TWO_BUTTONS, topic="buttons/#").until("1m")
    for when, name, word in [
        ("1m", "a", "offline"),
        ("80s", "b", "offline"),
        ("5m", "a", "online"),
        ("6m", "b", "online"),
    ]:
        site.until(when).hear(f"buttons/{name}/status", word)
    assert offline(site.until("8m")) == [("Device silent: box", "heard")]


def gate_seen_by(chain, *cameras):
    site = chain("frigate", checkpoint("gate", threshold="10m", kinds="person"), vouching=False)
    site.frames = dict.fromkeys(cameras, 5)
    for camera in cameras:
        passes_gate(site.until("1m"), camera)
    return site.until("3m")


def passes_gate(site, camera):
    name = f"{camera}-{site.line.time.now}"
    return site.track("new", name, camera=camera, zones=["gate"]).track("end", name, camera=camera)


def test_someone_whom_another_camera_sees_in_a_zone_does_not_mend_the_dead_one(chain):
    site = gate_seen_by(chain, "yard", "lane")
    site.frames["yard"] = 0
    passes_gate(site.until("6m"), "lane").until("40m")
    assert (verdicts(site), offline(site)) == ({"gate": "unverified"}, [("Device offline: gate", None)])


@pytest.mark.parametrize("last_frames", [5, 0])
def test_a_zone_is_watched_again_after_its_camera_is_renamed(chain, last_frames):
    site = gate_seen_by(chain, "yard")
    site.frames["yard"] = last_frames
    site.until("5m").frames = {"back-yard": 5}
    assert verdicts(passes_gate(site.until("7m"), "back-yard").until("90m")) == {"gate": "missed"}


def test_a_changed_setting_does_not_show_a_dead_button_to_be_back(chain):
    site = chain("zigbee2mqtt", DESK).hear(
        "zigbee2mqtt/desk", {"action": "single", "operation_mode": "event"}
    )
    site.until("2m").hear("zigbee2mqtt/desk/availability", "offline")
    site.until("3m").hear("zigbee2mqtt/desk", {"operation_mode": "command"}).until("30m")
    assert (verdicts(site), offline(site)) == ({"desk": "unverified"}, [("Device offline: desk", None)])
