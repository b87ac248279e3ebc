"""The list of features."""

from . import checkpoints, control_room, devices, drills, phones, watchers

FEATURES = [
    devices.FEATURE,
    checkpoints.FEATURE,
    phones.FEATURE,
    watchers.FEATURE,
    drills.FEATURE,
    control_room.FEATURE,
]
