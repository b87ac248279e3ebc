"""Importing checkpoints into a running site, from the file to their being in the API."""

import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tests.support import sites
from tests.support.accounts import csrf_token
from tests.support.installation import Installation
from tests.support.spreadsheets import workbook
from tests.support.waiting import eventually

Import = Callable[[Path], None]


def by_command_and_page(folder: Path) -> Iterator[str]:
    """Each import goes into a new site under `up`. It has a target, whose url is checked as in real use."""
    for count in (180, 1000):
        for way, prepare in {"command": _by_command, "page": _by_page}.items():
            figures = []
            for suffix, content in _files(count).items():
                home = folder / f"{count}-{way}-{suffix}"
                home.mkdir()
                file = home / f"points.{suffix}"
                file.write_bytes(content)
                figures.append(f"{suffix} {_timed(file, count, prepare)}")
            yield f"{count:,} rows by {way}: {'; '.join(figures)}"


def _timed(file: Path, count: int, prepare: Callable[[Any], Import]) -> str:
    # Nothing falls due in the seconds that this takes, so nothing is sent to the target.
    with Installation(file.parent, sites.device(heartbeat="1h"), sites.target()) as site:
        run = prepare(site.add_people("admin").start())
        began = time.monotonic()
        run(file)
        saved = time.monotonic() - began
        eventually(lambda: len(site.items("checkpoints")) == count, 60)
        return f"saved in {saved:.1f} s, watched in {time.monotonic() - began:.1f} s"


def _files(count: int) -> dict[str, bytes]:
    """Every other row has a device, and the rest get tags."""
    rows = [["name", "area", "device", "source", "threshold"]]
    for number in range(count):
        wiring = ["box", f"input:{number}"] if number % 2 else ["", ""]
        rows.append([f"Point {number}", f"Block {number // 20}", *wiring, "2h"])
    return {"csv": "\n".join(map(",".join, rows)).encode(), "xlsx": workbook(*rows)}


def _by_command(site: Any) -> Import:
    return lambda file: site.cli("import", file).check_returncode()


def _by_page(site: Any) -> Import:
    session = site.session("admin")
    url = f"{site.web}/setup/import"
    form = {"csrf_token": csrf_token(session.get(url).text)}

    def run(file: Path) -> None:
        preview = session.post(url, form, files={"file": (file.name, file.read_bytes())})
        key = re.findall(r'name="preview" value="(.+?)"', preview.text)[0]
        assert "Imported" in session.post(url, form | {"preview": key}).text

    return run
