"""`kill -9` at random on the four services and Mosquitto, under traffic.

python -m tests.faults.campaign KILLS
"""

import itertools
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import requests

from tests.support.installation import Installation
from tests.support.mosquitto import Mosquitto
from tests.support.receivers import Receiver
from tests.support.sites import checkpoint, device, tag, tagged, target
from tests.support.waiting import eventually
from watchclock_shared.vocabulary import SERVICES

POINTS = 20
TAGS_FOR_EACH_KILL = 10
"""Each is scanned once, so that its visits can be counted."""


def campaign(folder, kills, seed=1):
    random, accepted, stop = Random(seed), [], threading.Event()
    scanned = []
    tags = TAGS_FOR_EACH_KILL * kills
    with ExitStack() as held:
        broker, receiver = Mosquitto(folder / "broker"), held.enter_context(Receiver())
        held.callback(broker.kill)
        points = [checkpoint(f"p{number}", threshold=f"{number + 1}s") for number in range(POINTS)]
        points += [tagged(f"t{number}", threshold="1d") for number in range(tags)]
        site = Installation(
            folder, device(silent_after="1d"), target(url=receiver.url()), *points, broker=broker.start()
        )
        held.enter_context(site).start()

        def traffic(sender):
            # No ids, so that only the receipts stand between a resend and a duplicate.
            for number in itertools.takewhile(lambda _: not stop.wait(0.01), itertools.count()):
                name, kind = f"{sender}-{number}", "fall" if number % 200 == 0 else "motion"
                with suppress(requests.RequestException):
                    if site.event(source=name, kind=kind).ok:
                        accepted.append((name, kind))
                    if number % 40 == 0:
                        site.event(source=f"p{number // 40 % POINTS}")

        def phone():
            """As the patrol page does, it sends each scan again until it has been answered with 200."""
            while len(scanned) < tags and not stop.wait(0.1):
                name = f"t{len(scanned)}"
                with suppress(requests.RequestException):
                    if site.api("scans", "POST", "guard", json={"tag": tag(name), "id": name}).ok:
                        scanned.append(name)

        senders = [threading.Thread(target=traffic, args=(name,)) for name in "abc"]
        senders.append(threading.Thread(target=phone))
        for sender in senders:
            sender.start()
        held.callback(stop.set)
        victims = list(itertools.islice(itertools.cycle([*SERVICES, "broker"]), kills))
        random.shuffle(victims)
        for victim in victims:
            time.sleep(random.uniform(0.2, 2.5))
            if victim == "broker":
                broker.kill(), broker.start()
            else:
                site.kill(victim), site.start(victim, wait=False)
        stop.set()
        for sender in senders:
            sender.join()
        now = time.time()
        eventually(lambda: site.metrics()["judged_until_timestamp_seconds"] > now, 90)

        events = site.items("events")
        stored = Counter(event["source"] for event in events if event["kind"] not in ("input", "scan"))
        stored.update(visit["checkpoint"] for visit in site.items("visits") if visit["how"] == "tag")
        alerts = site.items("alerts")
        falls = Counter(alert["subject"].split("/")[1] for alert in alerts if alert["rule"] == "event")
        episodes = Counter((alert["rule"], alert["subject"], alert["since"]) for alert in alerts)
        return {
            "kills": kills,
            "accepted": len(accepted),
            "scans": len(scanned),
            "alerts": len(alerts),
            "lost": sum(
                name not in stored or (kind == "fall" and name not in falls) for name, kind in accepted
            )
            + sum(name not in stored for name in scanned),
            "stored twice": sum(count > 1 for count in stored.values()),
            "opened twice": sum(count > 1 for count in [*falls.values(), *episodes.values()]),
        }


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        result = campaign(Path(scratch), int(sys.argv[1]))
    print(result)
    sys.exit(any(result[name] for name in ("lost", "stored twice", "opened twice")))
