"""The ceiling for a durable Flask endpoint: the same server, one row for each request, and a group commit.

python -m benchmarks.bare_flask PORT DATABASE
"""

import queue
import sqlite3
import sys
import threading
from concurrent.futures import Future

import gevent
from flask import Flask, request

from watchclock_shared.runtime.server import event_for, on_port

app = Flask(__name__)
waiting: queue.SimpleQueue[tuple[bytes, Future[None]]] = queue.SimpleQueue()


@app.post("/e/<token>")
def store(token: str) -> str:
    committed: Future[None] = Future()
    waiting.put((request.get_data(), committed))
    event_for(committed).wait(20)
    return "ok"


def commit_for_ever(path: str) -> None:
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE rows (body)")
    while True:
        group = [waiting.get()]
        group += [waiting.get() for _ in range(waiting.qsize())]
        with database:
            database.executemany("INSERT INTO rows VALUES (?)", [(body,) for body, _ in group])
        for _, committed in group:
            committed.set_result(None)


if __name__ == "__main__":
    threading.Thread(target=commit_for_ever, args=(sys.argv[2],), daemon=True).start()
    on_port("127.0.0.1", int(sys.argv[1]), "PORT").serve(app)
    gevent.wait()
