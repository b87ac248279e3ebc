"""Debian's Alertmanager, sending its webhooks to a real `watchclock up`."""

import json
import subprocess
from datetime import UTC, datetime

import requests

from tests.support.sites import token, watcher
from tests.support.waiting import eventually, free_port


def start_alertmanager(folder, held, webhook_url):
    """Returns a function that gives it an alert, as Prometheus would."""
    config = {
        "route": {"receiver": "ours", "group_by": ["alertname"], "group_wait": "0s", "group_interval": "1s"},
        "receivers": [{"name": "ours", "webhook_configs": [{"url": webhook_url, "max_alerts": 2}]}],
    }
    (folder / "alertmanager.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    process = subprocess.Popen(
        [
            "prometheus-alertmanager",
            f"--config.file={folder / 'alertmanager.yml'}",
            f"--storage.path={folder / 'alertmanager'}",
            f"--web.listen-address={address}",
            "--cluster.listen-address=",
        ]
    )
    held.callback(process.wait)
    held.callback(process.kill)
    eventually(lambda: requests.get(f"http://{address}/-/ready").ok)

    def tell(name, instance, ended=False, **labels):
        alert = {"labels": {"alertname": name, "instance": instance, **labels}}
        if ended:
            alert["endsAt"] = datetime.now(UTC).isoformat()
        requests.post(f"http://{address}/api/v2/alerts", json=[alert]).raise_for_status()

    return tell


def test_alerts_open_end_and_fire_again_group_by_group(install, tmp_path, held):
    site = install(watcher()).start()
    tell = start_alertmanager(tmp_path, held, f"{site.ingest}/watch/{token('certs')}")

    def standing():
        return {alert["title"]: alert for alert in site.items("alerts") if alert["status"] != "resolved"}

    tell("DiskFull", "nas", severity="critical")
    tell("Down", "a")
    eventually(lambda: standing().keys() == {"DiskFull (nas)", "Down (a)"})
    first = standing()["DiskFull (nas)"]
    assert first["status"] == "open"
    assert first["severity"] == "critical"

    tell("DiskFull", "nas", ended=True, severity="critical")
    eventually(lambda: standing().keys() == {"Down (a)"})
    tell("DiskFull", "nas", severity="critical")
    again = eventually(lambda: standing().get("DiskFull (nas)"))
    assert again["subject"] == first["subject"]
    assert again["id"] != first["id"]

    for instance in "bc":
        tell("Down", instance)
    eventually(lambda: "More alerts than were sent: Down" in standing())
    for instance in "abc":
        tell("Down", instance, ended=True)
    eventually(lambda: standing().keys() == {"DiskFull (nas)"})
