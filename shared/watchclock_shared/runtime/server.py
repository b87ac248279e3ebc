"""Serves a Flask app with gunicorn's gevent worker, inside this process.

There is no arbiter and no monkey-patching: a service's other threads stay real threads, so a disk sync
never stalls the event loop, and `watchclock up` can hold both ports and all four services.
"""

import errno
import logging
import math
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar
from wsgiref.types import WSGIApplication

import gevent
from gevent import socket
from gevent.event import Event
from gevent.pool import Group
from gevent.threadpool import ThreadPool
from gunicorn.config import Config
from gunicorn.http.errors import ParseException
from gunicorn.workers.ggevent import GeventWorker

from watchclock_shared.errors import Refusal
from watchclock_shared.text.language import later

from .connections import Connection, Connections
from .device_http import LENIENT_SETTINGS, DeviceConnection, ServesDevices
from .jobs import fulfil
from .resources import cannot_listen, connections_for_a_port

T = TypeVar("T")
_BACKLOG = 4096  # connections that the kernel holds for us, at no cost in descriptors
_IDLE_SECONDS = 30
_LONGEST_BODY_TO_SKIP = 16 * 1024
log = logging.getLogger("http")


def event_for(future: "Future[Any]") -> Event:
    """An event that a request can wait on for another thread, without holding up other requests."""
    done = Event()
    loop = gevent.get_hub().loop
    future.add_done_callback(lambda _: loop.run_callback_threadsafe(done.set))
    return done


def off_the_loop(work: Callable[[], T]) -> T:
    """Runs work that would hold up other requests, such as a disk sync or a large body, on a thread.

    It runs on gevent's ten threads, which the whole process shares and check-ins depend on. Work that can
    pile up, or wait for a lock, belongs on `Threads` of its own.
    """
    return _run_on(gevent.get_hub().threadpool, work, queue_seconds=None)


class Threads:
    """Threads kept for one sort of blocking work, so that a backlog of it delays no other sort."""

    def __init__(self, count: int) -> None:
        self._pool = ThreadPool(count)  # it starts each thread only when first needed

    def run(self, work: Callable[[], T], queue_seconds: float | None = None) -> T:
        """Does the work while only the calling request waits.

        It refuses what cannot start in `queue_seconds`.
        """
        return _run_on(self._pool, work, queue_seconds)

    def close(self) -> None:
        self._pool.kill()


def _run_on(pool: ThreadPool, work: Callable[[], T], queue_seconds: float | None) -> T:
    outcome: Future[T] = Future()
    with gevent.Timeout(
        queue_seconds, Refusal(later("Watchclock is busy, so nothing was done; try again"), 503)
    ):
        # Left to itself, the pool would print a traceback for any exception, even for an ordinary refusal.
        started = pool.spawn(fulfil, outcome, work)  # it returns once a thread is free
    started.get()
    return outcome.result()


class _Log:
    """Takes the place of gunicorn's log, which would print request paths, and so tokens."""

    def exception(self, *_: object) -> None:
        # Neither an idle connection at shutdown, nor a client that has stopped reading, is our failure.
        if not isinstance(sys.exception(), gevent.GreenletExit | TimeoutError):
            log.exception("A request failed")

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return self._ignore

    def _ignore(self, *_: object) -> None:
        pass


def on_port(host: str, port: int, option: str) -> "Server":
    """Takes the port at once, so that a clash is reported before anything else has started."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind((host, port))
        listener.listen(_BACKLOG)
    except OSError as error:
        listener.close()
        raise cannot_listen(error, host, port, option) from None
    return Server(listener, connections_for_a_port())


def on_socket(path: Path, most_connections: int) -> "Server":
    """Listens on a Unix socket, for a proxy that passes on requests from the internet."""
    listener = socket.socket(socket.AF_UNIX)
    path.unlink(missing_ok=True)
    listener.bind(str(path))
    listener.listen(_BACKLOG)
    return _BehindProxy(listener, most_connections)


class Server(GeventWorker):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, most_connections: int) -> None:
        config = Config()
        config.set("keepalive", _IDLE_SECONDS)
        config.set("limit_request_line", 8190)
        config.set("forwarded_allow_ips", "")
        super().__init__(0, os.getppid(), [], None, 0, config, _Log())
        self.tmp.close()
        self._listener = listener
        self._connections = Connections(most_connections)
        self._connection_type = Connection
        self._clients = Group()
        self._acceptor = gevent.Greenlet(self._accept_for_ever)

    def serve(self, app: WSGIApplication) -> None:
        """Starts answering requests, which happens whenever the calling thread waits through gevent."""
        self.wsgi: Any = app
        if isinstance(app, ServesDevices):
            self._connection_type = DeviceConnection
            for name, value in LENIENT_SETTINGS.items():
                self.cfg.set(name, value)
        self._acceptor.start()

    def close(self) -> None:
        self.alive = False
        self._acceptor.kill()
        self._listener.close()
        self._clients.join(timeout=0.3)
        self._clients.kill(timeout=1)

    def handle_request(self, listener_name: Any, request: Any, client: Connection, address: Any) -> None:
        """Answers one request. As gunicorn wants, it raises `StopIteration` if the connection must close."""
        if not isinstance(client, DeviceConnection):
            super().handle_request(listener_name, request, client, address)
            return
        client.begin_request(request)
        try:
            super().handle_request(listener_name, request, client, address)
        except StopIteration:
            client.end_request()
            raise
        if not (self.alive and client.end_request()):
            raise StopIteration

    def handle_error(self, request: Any, client: Connection, address: Any, error: BaseException) -> None:
        """Lets the app answer a device's broken request, since gunicorn's own page would quote the token."""
        if request is None and isinstance(client, DeviceConnection) and isinstance(error, ParseException):
            if broken := client.take_broken_request(error):
                client.reply_and_linger(self.wsgi.hear_broken_request(broken))
        else:
            super().handle_error(request, client, address, error)

    def _accept_for_ever(self) -> None:
        while True:
            try:
                accepted, address = self._listener.accept()
            except OSError as error:
                # Any other error concerns one client, which has gone before we came to it.
                if error.errno in (errno.EMFILE, errno.ENFILE):
                    self._connections.drop_stalled()
                gevent.sleep(0.02)
                continue
            address = address or ("", 0)  # gunicorn would trust any header that came by a Unix socket
            client = self._connection_type(accepted, address[0])
            self._connections.admit(client)
            self._clients.spawn(self._serve_client, client, address)

    def _serve_client(self, client: Connection, address: Any) -> None:
        try:
            # A client that stalls, while sending or while reading, gives up its place in the end.
            client.settimeout(_IDLE_SECONDS)
            super(GeventWorker, self).handle(self._listener, client, address)
        finally:
            self._connections.release(client)
        if self.alive and isinstance(client, DeviceConnection) and (cut := client.take_broken_request(None)):
            self.wsgi.hear_broken_request(cut)  # there is nobody left to reply to


class _BehindProxy(Server):
    """Never reads the rest of a large body that has been refused, since that would fill the site's line."""

    def handle_request(self, listener_name: Any, request: Any, client: Connection, address: Any) -> None:
        if getattr(request.body.reader, "length", math.inf) <= _LONGEST_BODY_TO_SKIP:
            super().handle_request(listener_name, request, client, address)
            return
        request.force_close()
        try:
            super().handle_request(listener_name, request, client, address)
        except StopIteration:
            client.shutdown(socket.SHUT_WR)
            gevent.sleep(0.2)  # or the proxy, which is still sending, could lose the answer
            raise
