"""The list of features."""

from . import rounds, sent_reports, uplink

FEATURES = [rounds.FEATURE, sent_reports.FEATURE, uplink.FEATURE]
