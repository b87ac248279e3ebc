"""Webhooks in the shape that Alertmanager and Grafana document. The values are invented."""

from watchclock_shared.time.instants import rfc3339

from .story import at

NO_END = "0001-01-01T00:00:00Z"


def firing(fingerprint="a1", started="0s", annotations=None, **labels):
    return {
        "status": "firing",
        "labels": {"alertname": "DiskFull", **labels},
        "annotations": annotations or {},
        "startsAt": rfc3339(at(started)),
        "endsAt": NO_END,
        "fingerprint": fingerprint,
    }


def resolved(fingerprint="a1", started="0s", ended="1m"):
    return firing(fingerprint, started) | {"status": "resolved", "endsAt": rfc3339(at(ended))}


def grafana_test(started="0s"):
    return firing(
        "57c6", started, {"summary": "Notification test"}, alertname="TestAlert", instance="Grafana"
    )


def webhook(*alerts, group="DiskFull", **fields):
    return {
        "version": "4",
        "receiver": "watchclock",
        "status": "firing" if any(alert["status"] == "firing" for alert in alerts) else "resolved",
        "groupKey": f'{{}}:{{alertname="{group}"}}',
        "groupLabels": {"alertname": group},
        "truncatedAlerts": 0,
        "alerts": list(alerts),
    } | fields
