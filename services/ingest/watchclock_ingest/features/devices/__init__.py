"""Hears devices: over HTTP in each brand's format, on a user's own broker, and by probing them."""

from watchclock_ingest.feature import Feature

from .handlers import paths
from .probes import Prober
from .subscriptions.roster import Roster

FEATURE = Feature(workers=[Prober, Roster], paths=paths)
