"""Zone rules come from the pinned tzdata package, whatever zone files the computer has."""

import os
import subprocess
import sys
from importlib.resources import files

import pytest

from watchclock.commands.starter import local_zone

PRINT_THE_OFFSET_OF_SINGAPORE = """
from datetime import datetime
from zoneinfo import ZoneInfo
print(datetime(2026, 1, 1, tzinfo=ZoneInfo("Asia/Singapore")).strftime("%z"))
"""


@pytest.mark.parametrize(
    "module",
    [
        "watchclock.main",
        "watchclock_ingest.service",
        "watchclock_notifier.service",
        "watchclock_timer.service",
        "watchclock_web.core.service",
    ],
)
def test_wrong_zone_files_on_the_computer_are_ignored(module, tmp_path):
    tokyo = files("tzdata").joinpath("zoneinfo/Asia/Tokyo").read_bytes()
    (tmp_path / "Asia").mkdir()
    (tmp_path / "Asia/Singapore").write_bytes(tokyo)

    def offset_after(first_line):
        command = [sys.executable, "-c", first_line + PRINT_THE_OFFSET_OF_SINGAPORE]
        environment = os.environ | {"PYTHONTZPATH": str(tmp_path)}
        return subprocess.check_output(command, env=environment, text=True).strip()

    assert offset_after("pass") == "+0900", "Python on its own should read the wrong file"
    assert offset_after(f"import {module}") == "+0800"


def test_the_starter_takes_the_zone_that_tz_names(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Singapore")
    assert local_zone() == "Asia/Singapore"


def test_without_tz_the_starter_takes_the_zone_that_localtime_links_to(monkeypatch):
    monkeypatch.delenv("TZ", raising=False)
    monkeypatch.setattr(os.path, "realpath", lambda path: "/usr/share/zoneinfo/Europe/London")
    assert local_zone() == "Europe/London"


def test_the_starter_takes_utc_when_the_zone_is_unknown(monkeypatch):
    monkeypatch.setenv("TZ", "Atlantis/Capital")
    assert local_zone() == "UTC"
