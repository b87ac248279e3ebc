"""A user's own Mosquitto, and what Frigate and Zigbee2MQTT publish on it.

The messages are invented values in the shapes that those two document.
"""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from urllib.parse import quote

from paho.mqtt import publish

from watchclock.runtime.broker_logins import password_lines

from .mosquitto import PATH
from .sites import table
from .waiting import accepts, eventually, free_port

PASSWORD = "hunter2/@#%"


class UsersBroker:
    """It keeps sessions and retained messages over `stop`, as most people's does, but not over `kill`."""

    def __init__(self, folder, more_config=""):
        self.port = free_port()
        self.process = None
        self.log = folder / "log"
        self._config = folder / "mosquitto.conf"
        folder.mkdir()
        (folder / "passwords").write_text(password_lines({"guard": PASSWORD}))
        self._config.write_text(
            f"user root\npassword_file {folder}/passwords\nset_tcp_nodelay true\n"
            f"persistence true\npersistence_location {folder}/\n"
            f"listener {self.port} 127.0.0.1\n{more_config}"
        )

    def url(self, password=PASSWORD):
        return f"mqtt://guard:{quote(password, safe='')}@127.0.0.1:{self.port}"

    def device(self, id, format, password=PASSWORD, **keys):
        """Its table for the site file."""
        return table("device", id=id, format=format, mqtt=self.url(password), **keys)

    def start(self):
        with self.log.open("a") as log:
            command = [shutil.which("mosquitto", path=PATH), "-c", self._config]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        eventually(lambda: accepts(self.port))
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def publish(self, topic, *payloads, retain=False, qos=1):
        messages = [(topic, as_payload(each), qos, retain) for each in payloads]
        login = {"username": "guard", "password": PASSWORD}
        publish.multiple(messages, "127.0.0.1", self.port, auth=login)


class SpoolWatch:
    """Every record of an installation's spool. Ingest deletes confirmed ones, so a trigger copies them."""

    def __init__(self, installation):
        self._path = installation.data / "spool.db"
        with closing(sqlite3.connect(self._path, timeout=30)) as spool:
            spool.executescript(
                "BEGIN IMMEDIATE; CREATE TABLE copies AS SELECT body FROM records;"
                "CREATE TRIGGER copy AFTER INSERT ON records BEGIN INSERT INTO copies VALUES (new.body); END;"
                "COMMIT"
            )

    def records(self, type, device):
        with closing(sqlite3.connect(self._path, timeout=30)) as spool:
            records = [json.loads(body) for (body,) in spool.execute("SELECT body FROM copies")]
        return [each for each in records if each["type"] == type and each["device"] == device]

    def link(self, device, source=None):
        """The latest word on a device or a source: "up", a trouble, or None if there has been none."""
        links = [each for each in self.records("link", device) if each.get("source") == source]
        return (links[-1].get("trouble") or "up") if links else None

    def wait_for(self, device, word, source=None):
        eventually(lambda: self.link(device, source) == word)


def as_payload(value):
    if isinstance(value, dict | list):
        value = json.dumps(value)
    return value.encode() if isinstance(value, str) else value


def frigate_event(type, id="1.5-abc", *, at, zones=(), camera="yard", label="person", **more):
    """`at` is in milliseconds."""
    after = {
        "id": id,
        "camera": camera,
        "label": label,
        "frame_time": at / 1000,
        "start_time": at / 1000 - 1,
        "end_time": at / 1000 if type == "end" else None,
        "false_positive": False,
        "stationary": False,
        "current_zones": list(zones),
        "entered_zones": ["long_ago", *zones],
    }
    return {"type": type, "before": after | {"false_positive": type == "new"}, "after": after | more}
