"""The list of features."""

from . import checkpoints, devices, phones, watchers

FEATURES = [devices.FEATURE, checkpoints.FEATURE, phones.FEATURE, watchers.FEATURE]
