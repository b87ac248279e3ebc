"""Takes the reports of the sites that a control room watches."""

from watchclock_ingest.feature import Feature

from .desk import Desk
from .reports import paths

FEATURE = Feature(workers=[Desk], paths=paths)
