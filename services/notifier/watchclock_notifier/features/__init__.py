"""The list of features."""

from . import rounds, sent_reports

FEATURES = [rounds.FEATURE, sent_reports.FEATURE]
