"""What Zigbee2MQTT's properties and actions mean. The names are those of its converters, version 26."""

import json
from pathlib import Path

import pytest

from tests.support.mqtt_line import Line
from watchclock_shared.time.durations import HOUR

SAMPLES = Path(__file__).with_name("mqtt-samples")


@pytest.fixture
def says(tmp_path):
    line = Line(tmp_path, "zigbee2mqtt")

    def hear(state, **flags):
        line.wait(HOUR)
        events = line.hear("zigbee2mqtt/hall", state, **flags).events()
        return [event.removesuffix(" hall") for event in events]

    return hear


@pytest.mark.parametrize("sample", json.loads((SAMPLES / "zigbee-alarms.json").read_text()), ids=str)
def test_alarms_under_other_names(says, sample):
    assert says(sample["quiet"]) == []
    assert says(sample["raised"]) == [f"+{sample['kind'] or 'alarm'}"]


@pytest.mark.parametrize(
    ("name", "quiet", "raised", "kind"),
    [
        ("smoke_alarm_2", False, True, "fire"),
        ("smoke_sensor_state", "normal", "alarm", "fire"),
        ("smoke_state", "detecting", "alarm", "fire"),
        ("heat", False, True, "fire"),
        ("gas_alarm_1", False, True, "gas"),
        ("gas_sensor_state", "normal", "alarm", "gas"),
        ("carbon_monoxide", "OFF", "ON", "carbon_monoxide"),
        ("carbon_monoxide_alarm_2", False, True, "carbon_monoxide"),
        ("co_state", "normal", "alarm", "carbon_monoxide"),
        ("water_leak_alarm_1", False, True, "water_leak"),
        ("water_leak_zone_2", False, True, "water_leak"),
        ("active_water_leak", False, True, "water_leak"),
        ("channel_3_leak_detect_12", "Dry", "Leak", "water_leak"),
        ("water_leakage_state", "water_leakage_no", "water_leakage_yes", "water_leak"),
        ("fall_status", "fall_warning", "fall_alarm", "fall"),
        ("fall_down_status", "maybe_fall", "fall", "fall"),
        ("tamper_alarm", "OFF", "ON", "tamper"),
        ("contact_alarm_1", False, True, "input"),
        ("door_state", "closed", "open", "input"),
        ("garage_door_contact", True, False, "input"),
        ("dry_contact", "contact_open", "contact_closed", "input"),
        ("occupancy_alarm_1", False, True, "person"),
        ("occupancy_3", False, True, "person"),
        ("presence_state", "NONE", "PRESENCE", "person"),
        ("presence_state", "none", "stationary", "person"),
        ("state", "absence", "presence", "person"),
    ],
)
def test_each_family_of_names_and_values(says, name, quiet, raised, kind):
    assert [says({name: value}) for value in (quiet, raised, raised, quiet)] == [
        [],
        [f"+{kind}"],
        [],
        [f"-{kind}"],
    ]


def test_a_fall_sensor_that_gives_all_in_one_status(says):
    assert says({"status": "sitting"}) == ["+person"]
    assert says({"status": "falling"}) == ["+fall"]
    assert says({"status": "unoccupied"}) == ["-fall", "-person"]


def test_a_sensors_own_word_on_presence_outranks_its_finer_states(says):
    assert says({"presence": True, "presence_state": "peaceful"}) == ["+person"]
    assert says({"presence": False, "presence_state": "peaceful"}) == ["-person"]


@pytest.mark.parametrize(
    ("name", "values", "events"),
    [
        ("alarm_1", [True, True, False, True], ["+alarm_1", "-alarm_1", "+alarm_1"]),
        ("alarm_status", ["alarm", "normal"], ["+alarm_status", "-alarm_status"]),
        ("siren_alarm", [0, 1], ["+siren_alarm"]),
        ("never_seen", ["all_well", "all_well", "triggered"], ["+never_seen"]),
        ("child_lock", [True, True], []),
        ("temperature", [0, 1, 21.5], []),
        ("occupancy_timeout", [0, 1], []),
        ("state", ["ON", "OFF", "ON"], []),
        ("last_seen", ["2026-03-09T02:00:00Z", "2026-03-09T03:00:00Z"], []),
    ],
)
def test_a_property_that_we_do_not_know_is_an_event_under_its_own_name(says, name, values, events):
    assert [event for value in values for event in says({name: value})] == events


def test_a_retained_alarm_of_an_unknown_name_hides_no_live_one(says):
    assert says({"alarm": True}, retained=True) == []
    assert says({"alarm": True}) == ["+alarm"]


@pytest.mark.parametrize("name", ["sos", "sos_alarm"])
def test_an_sos_that_stays_true_does_not_swallow_the_next_press(says, name):
    pressed = {name: True, "battery": 90, "battery_low": False, "linkquality": 120}
    assert says(pressed) == ["+panic"]
    assert says(pressed | {"linkquality": 117}) == ["+panic"]
    assert says(pressed | {"battery": 89}) == []
    assert says(pressed | {"battery": 89, "action": "disarm"}) == ["+input"]
    assert says(pressed | {"battery": 89}, retained=True) == []


def test_a_message_is_the_next_press_only_if_it_is_new_and_has_the_first_ones_action(says):
    pressed = {"sos": True, "action": "single", "last_seen": "2026-01-05T10:00:00Z"}
    assert says(pressed) == ["+input", "+panic"]
    assert says(pressed) == ["+input"]
    assert says(pressed | {"last_seen": "2026-01-05T10:20:00Z"}) == ["+input", "+panic"]
    assert says({"sos": True, "last_seen": "2026-01-05T10:40:00Z"}) == []


def test_a_thermostat_that_heats_is_no_fire(says):
    says({"heat": "OFF", "system_mode": "heat"})
    assert says({"heat": "ON", "system_mode": "heat"}) == ["+heat"]


@pytest.mark.parametrize(
    ("state", "events"),
    [
        (json.loads((SAMPLES / "zigbee-actions.json").read_text())["lock-a"], ["+auto_lock"]),
        ({"action": "schedule_unlock"}, ["+schedule_unlock"]),
        ({"action": "unlock", "action_source_name": "rf"}, ["+remote_unlock"]),
        ({"action": "zigbee_unlock"}, ["+zigbee_unlock"]),
        ({"action": "exit_delay"}, ["+exit_delay"]),
        ({"action": "W100_PMTSD_request"}, ["+w100_pmtsd_request"]),
        ({"action": "unlock_failure_invalid_pin_or_id"}, ["+access_denied"]),
        ({"action": "finger_not_match"}, ["+access_denied"]),
        ({"action": "region_1_leave"}, ["+motion"]),
        ({"action": "movement"}, ["+motion"]),
        ({"action": "none"}, []),
        ({"action": "unlock", "action_source_name": "keypad"}, ["+input"]),
        ({"action": "manual_unlock"}, ["+input"]),
        ({"action": "light_movement"}, ["+input"]),
        ({"action": "a_new_sort_of_press"}, ["+input"]),
    ],
)
def test_only_what_someone_did_on_the_spot_is_a_press(says, state, events):
    assert says(state) == events


def test_what_the_first_format_remembered_is_still_known(tmp_path):
    line = Line(tmp_path, "zigbee2mqtt")
    line.intake.reader.recall({"hall": {"contact": True, "tamper": True}})
    line.hear("zigbee2mqtt/hall", {"contact": False, "tamper": True, "mystery": "calm"})
    remembered = json.loads(json.dumps(line.intake.reader.remembered()))
    assert line.events() == []
    line = Line(tmp_path, "zigbee2mqtt")
    line.intake.reader.recall(remembered)
    assert line.hear("zigbee2mqtt/hall", {"contact": False, "mystery": "upset"}).events() == ["+mystery hall"]
