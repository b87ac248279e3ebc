"""Waiting on real processes. The limits are for giving up, never for measuring."""

import itertools
import os
import socket
import time

# Below the ports that the system hands out, and apart for each process, so that none is taken twice.
_ports = itertools.count(12000 + os.getpid() % 100 * 200)


def eventually(condition, seconds=30):
    """The first true result. Until then, a connection that fails counts as not yet."""
    deadline = time.monotonic() + seconds
    pause = 0.05
    last = None
    while time.monotonic() < deadline:
        try:
            if last := condition():
                return last
        except OSError as error:
            last = error
        time.sleep(pause)
        # Each look costs both sides a request, so a long wait looks less often.
        pause = min(pause * 1.2, 0.25)
    raise AssertionError(f"It did not happen in {seconds} s; the last result was {last!r}")


def free_port():
    for port in _ports:
        with socket.socket() as attempt:
            try:
                attempt.bind(("", port))
            except OSError:
                continue
            return port
    raise AssertionError


def accepts(port):
    socket.create_connection(("127.0.0.1", port), 1).close()
    return True
