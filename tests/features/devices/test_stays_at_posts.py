"""From a camera's own messages to a post's verdicts. The messages are invented, in the documented shapes."""

import pytest

from tests.support.parsing import heard, read
from tests.support.sites import checkpoint, device


def dahua(code, action):
    return {"Code": code, "Action": action, "Index": 1}


def hikvision(type, state, **more):
    return {"eventType": type, "eventState": state, "channelID": 1, **more}


MESSAGES = {
    "dahua": {
        "comes": dahua("SmartMotionHuman", "Start"),
        "leaves": dahua("SmartMotionHuman", "Stop"),
        "snapshot": dahua("HumanTrait", "Pulse"),
    },
    "hikvision": {
        "comes": hikvision("VMD", "active", targetType="human"),
        "leaves": hikvision("VMD", "inactive", targetType="human"),
        "snapshot": hikvision("faceCapture", "active"),
    },
}


def told(story, format, **steps):
    it = story(device(heartbeat="30s"), checkpoint("desk", rule="post", threshold="5m", source="channel:1"))
    for when, step in steps.items():
        it.until(when.removeprefix("at_")).send(heard(read(format, MESSAGES[format][step])))
    return it


@pytest.mark.parametrize("format", MESSAGES)
def test_a_snapshot_which_has_no_end_does_not_hold_the_post(story, format):
    it = told(story, format, at_1m="comes", at_2m="leaves", at_3m="snapshot")
    assert it.until("10m").verdicts() == [("desk", "3m", None, "missed")]


@pytest.mark.parametrize("format", MESSAGES)
def test_a_snapshot_during_a_stay_does_not_end_it(story, format):
    it = told(story, format, at_1m="comes", at_2m="leaves", at_3m="comes", at_4m="snapshot")
    assert it.until("15m").alerts() == []
