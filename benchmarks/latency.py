"""From an event, or a deadline, to a local push receiver and to the page in Chromium."""

import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from tests.support import sites
from tests.support.browser import chromium, signed_in
from tests.support.receivers import Receiver
from tests.support.waiting import eventually
from tests.support.wrong_clock import WrongClock

from .rig import five_processes

SAMPLES = 20
_YEAR = 365 * 86_400
_APART = 3  # seconds; closer alerts are gathered into a digest on purpose
_NOTE_NEW_CARDS = """() => { window.shown = [];
  new MutationObserver(() => requestAnimationFrame(() => shown.push(Date.now() / 1000)))
    .observe(document.querySelector(".cards"), { childList: true }) }"""
_PARTS = [sites.device(silent_after="1d"), *(sites.checkpoint(f"p{number}") for number in range(5))]


def _fresh_budget(site: Any, receiver: Any, number: int, *more: str) -> None:
    """A target of a new name for each sample, since a flood of them would be paced on purpose."""
    site.write(*_PARTS, *more, sites.target(f"phone{number}", receiver.url()))
    receiver.accepted.clear()


def _summary(seconds: list[float]) -> str:
    return f"median {median(seconds) * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms"


def event_to_push_and_screen(folder: Path) -> Iterator[str]:
    pushes = []
    screens = []
    random = Random(1)
    with Receiver() as receiver, five_processes(folder, *_PARTS) as site, chromium() as browser:
        site.add_people("guard").start()
        page = signed_in(browser, site, "guard")
        for number in range(SAMPLES):
            _fresh_budget(site, receiver, number)
            time.sleep(_APART + random.random())
            page.evaluate(_NOTE_NEW_CARDS)
            sent = time.time()
            site.event(source=f"spot{number}", kind="intrusion")
            time.sleep(0.5)
            pushed = eventually(lambda: receiver.accepted)[0].at
            shown = eventually(lambda: page.evaluate("shown"))[0]
            pushes.append(pushed - sent)
            screens.append(shown - sent)
            newest = site.items("alerts")[0]
            site.api("alerts/ack", "POST", json={"up_to": newest["id"]})
    yield f"event to push: {_summary(pushes)}"
    yield f"event to screen: {_summary(screens)}"


def deadline_to_push(folder: Path) -> Iterator[str]:
    delays = []
    random = Random(1)
    with Receiver() as receiver, five_processes(folder, *_PARTS) as site:
        site.start()
        for number in range(SAMPLES):
            _fresh_budget(site, receiver, number, sites.checkpoint("due", threshold=f"{_APART}s"))
            site.event(source="due", kind="access")
            time.sleep(1.5 + random.random())
            deadline = time.time() + _APART
            site.event(source="due", kind="access")
            # A pulse follows each record, so without this the deadline would always fall on one.
            time.sleep(random.random())
            site.event(kind="heartbeat")
            pushed = eventually(lambda: receiver.accepted)[0].at
            delays.append(pushed - deadline)
    yield f"deadline to push: {_summary(delays)}"


def first_push_after_a_year(folder: Path) -> Iterator[str]:
    """From ingest's first 200, which it gives as soon as it has started, to the push."""
    nights = [sites.checkpoint(f"p{number}", duty="22:00-06:00") for number in range(180)]
    cases = [("a year off", 0, _YEAR), ("a first start in 2000", -26 * _YEAR, 0)]
    for name, first_error, then_error in cases:
        with Receiver() as receiver:
            parts = [sites.device(), *nights, sites.target("phone", receiver.url(), min_severity="critical")]
            with five_processes(folder / str(first_error), *parts) as site:
                clock = WrongClock(site)
                clock.set_error(first_error)
                site.start().stop()
                clock.set_error(then_error)
                site.start(wait=False)
                eventually(lambda site=site: site.event(source="stairs", kind="fall").ok, 60)
                accepted = time.time()
                eventually(lambda: any(b"stairs" in push.body for push in receiver.accepted), 60)
                yield f"after {name}: {time.time() - accepted:.1f} s"
