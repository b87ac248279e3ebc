"""Scans from phones: how soon the wall shows one, and how fast a queue of photographs is read."""

import threading
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from tests.support import sites
from tests.support.browser import chromium, signed_in
from tests.support.installation import Installation
from tests.support.photos import photograph
from tests.support.waiting import eventually

from .latency import SAMPLES
from .rig import five_processes

PHOTOGRAPHS = 100
_NOTE_NAME = """name => { window.shown = null;
  const observer = new MutationObserver(() => {
    if (!document.querySelector("main").textContent.includes(name)) return;
    observer.disconnect();
    requestAnimationFrame(() => window.shown = Date.now() / 1000) });
  observer.observe(document.querySelector("main"), { childList: true, subtree: true }) }"""


def scan_to_wall(folder: Path) -> Iterator[str]:
    """Each scan is by a new guard, so that his name on the wall shows that it has arrived."""
    guards = [f"guard-{number:02d}" for number in range(SAMPLES)]
    keys = [sites.table("key", id=name, role="guard", token=sites.token(name)) for name in guards]
    points = [sites.tagged(f"p{number}") for number in range(12)]
    delays = []
    with five_processes(folder, *keys, *points) as site, chromium() as browser:
        page = signed_in(browser, site.add_people("viewer").start(), "viewer")
        for number, guard in enumerate(guards):
            time.sleep(1.37)
            page.evaluate(_NOTE_NAME, guard)
            sent = time.time()
            site.api("scans", "POST", guard, json={"tag": sites.tag(f"p{number % 12}")}).raise_for_status()
            time.sleep(0.5)
            delays.append(eventually(lambda: page.evaluate("shown")) - sent)
    yield f"scan to wall: median {median(delays) * 1000:.0f} ms, worst {max(delays) * 1000:.0f} ms"


def queued_photographs(folder: Path) -> Iterator[str]:
    """Under `up`, where ingest shares the process that reads them."""
    label = f"http://guard-room:8080/t/{sites.tag('roof')}"
    photos = [photograph(label, size=(1600, 1200), seed=seed) for seed in range(PHOTOGRAPHS)]
    waits: list[float] = []
    done = threading.Event()
    with Installation(folder, sites.device(), sites.tagged()) as site:

        def check_in() -> None:
            while not done.wait(0.05):
                began = time.monotonic()
                site.event(source="gate", kind="motion").raise_for_status()
                waits.append(time.monotonic() - began)

        box = threading.Thread(target=check_in)
        site.start()
        box.start()
        began = time.monotonic()
        replies = [site.api("scans", "POST", "guard", files={"photo": photo}) for photo in photos]
        took = time.monotonic() - began
        done.set()
        box.join()
    yield f"{sum(reply.ok for reply in replies)} of {PHOTOGRAPHS} read in {took:.1f} s"
    yield f"a box's event meanwhile: median {median(waits) * 1000:.0f} ms, worst {max(waits) * 1000:.0f} ms"
