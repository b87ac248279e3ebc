"""Takes the reports of scripts, and the webhooks of Alertmanager and Grafana."""

from watchclock_ingest.feature import Feature

from .reports import paths

FEATURE = Feature(paths=paths)
