"""Prints every change to an alert once and in order, across its own downtime and the broker's.

    python subscriber.py mqtt://KEY:TOKEN@guard-pc:1883 http://guard-pc:8080 SITE place.json

MQTT tells it at once that there is news. The numbered feed is what it reads, so nothing is missed.
It needs only paho-mqtt.
"""

import json
import sys
import threading
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import Request, urlopen

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

broker, web, site, place = urlsplit(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4])
news = threading.Event()


def handle(event: dict[str, Any]) -> None:
    print(int(event["sequence"]), event["type"], event["data"]["title"], flush=True)


def catch_up() -> None:
    while True:
        where = json.loads(place.read_text()) if place.exists() else {}
        request = Request(
            f"{web}/api/v1/feed?{urlencode(where)}", headers={"Authorization": f"Bearer {broker.password}"}
        )
        with urlopen(request, timeout=10) as reply:
            page = json.load(reply)
        for event in page["items"]:
            handle(event)
            draft = place.with_suffix(".part")
            draft.write_text(json.dumps({"after": event["sequence"], "id": event["id"]}))
            draft.replace(place)
        if page["next"] is None:
            return


def connected(client: Client, *_: object) -> None:
    client.subscribe(f"watchclock/{site}/alerts/#", qos=1)
    news.set()


client = Client(CallbackAPIVersion.VERSION2)
client.username_pw_set(broker.username, broker.password)
client.on_connect = connected
client.on_message = lambda *_: news.set()
client.connect_async(broker.hostname or "localhost", broker.port or 1883)
client.loop_start()
while True:
    # The last message before a quiet spell can be lost too, so look now and then regardless.
    news.wait(10)
    news.clear()
    try:
        catch_up()
    except OSError as error:
        print(f"Will try again: {error}", file=sys.stderr)
        if isinstance(error, HTTPError) and error.code == 410:
            place.unlink()  # a restore or retention broke our place: start from the oldest entry kept
            news.set()
