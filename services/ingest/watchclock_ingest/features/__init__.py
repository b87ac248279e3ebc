"""The list of features."""

from . import checkpoints, devices, drills, phones, watchers

FEATURES = [devices.FEATURE, checkpoints.FEATURE, phones.FEATURE, watchers.FEATURE, drills.FEATURE]
