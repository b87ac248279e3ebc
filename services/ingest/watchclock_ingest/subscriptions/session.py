"""What must outlast a restart for a device's session at its broker to be taken up again."""

import hashlib
import json
import logging
import os
from pathlib import Path
from typing import Any

from watchclock_shared.features.devices.site import Device
from watchclock_shared.storage.files import write_whole

from .connection import new_client_id

FOLDER = "subscriptions"
_NANOSECONDS = 1_000_000  # in a millisecond
log = logging.getLogger("ingest")


def purpose_of(device: Device) -> str:
    """A session is of no use once this has changed. A new password alone leaves it as it is."""
    assert device.mqtt
    same = (device.mqtt.address, device.mqtt.user, device.format, device.subscription.filters)
    return hashlib.sha256(ascii(same).encode()).hexdigest()[:16]


class Session:
    """A small file for each device. Without it, the device just starts a new session.

    It is in no backup, so that a restored copy of the site cannot take the original's client id.
    `heard_until` changes every few seconds, so it is kept as the file's date, which costs no disk sync.
    """

    def __init__(self, data: Path, device: Device, now: int) -> None:
        self._path = data / FOLDER / f"{device.id}.json"
        self._purpose = purpose_of(device)
        self.client_id = new_client_id()
        self.heard_until = now
        self.remembered: dict[str, Any] = {}
        self._is_saved = False
        self._is_failing = False
        try:
            self._load(now)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError):
            log.warning("Cannot read %s, so a new session is started at its broker", self._path)

    def save(self, remembered: dict[str, Any], heard_until: int) -> None:
        try:
            if not self._is_saved or remembered != self.remembered:
                content = {"purpose": self._purpose, "client_id": self.client_id, "remembered": remembered}
                self._path.parent.mkdir(0o700, exist_ok=True)
                write_whole(self._path, json.dumps(content).encode())
                self.remembered = remembered
                self._is_saved = True
            os.utime(self._path, ns=(heard_until * _NANOSECONDS,) * 2)
        except OSError as error:
            if not self._is_failing:
                log.warning("Cannot write %s: %s", self._path, error.strerror)
            self._is_saved = False
        self._is_failing = not self._is_saved

    def _load(self, now: int) -> None:
        saved = json.loads(self._path.read_bytes())
        if saved["purpose"] == self._purpose:
            self.remembered = dict(saved["remembered"])
            self.heard_until = min(self._path.stat().st_mtime_ns // _NANOSECONDS, now)
            self.client_id = str(saved["client_id"])
            self._is_saved = True
