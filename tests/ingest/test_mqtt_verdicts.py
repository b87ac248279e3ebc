"""From a broker's messages all the way to verdicts: the real intake, feeding the real timer."""

import pytest

from tests.ingest.test_mqtt_messages import GONE, Line
from tests.support.sites import checkpoint, table
from tests.support.story import at
from tests.support.users_broker import frigate_event
from watchclock_shared.time.durations import SECOND

DESK = checkpoint("desk", rule="post", threshold="5m")
YARD = checkpoint("yard", threshold="10m", kinds="person")


class Chain:
    def __init__(self, story, folder, format, point):
        folder.mkdir()
        self.line = Line(folder, format)
        self.it = story(table("device", id="box", format=format, mqtt="mqtt://192.0.2.1"), point)
        self.hear("frigate/available" if format == "frigate" else "zigbee2mqtt/bridge/state", "online")

    def hear(self, topic, payload, **flags):
        self.line.hear(topic, payload, **flags)
        return self._pass_on()

    def track(self, *arguments, **fields):
        """A frame is a little older than the message about it."""
        return self.hear("frigate/events", frigate_event(*arguments, at=self.line.time.now - 200, **fields))

    def until(self, when):
        while self.line.time.now < at(when):
            self.line.wait(20 * SECOND)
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
        return self._pass_on()

    def _pass_on(self):
        for record in self.line.records():
            self.it.hear(self.line.time.now, record)
        return self


@pytest.fixture
def chain(story, tmp_path):
    return lambda format, point: Chain(story, tmp_path / "ingest", format, point)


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
