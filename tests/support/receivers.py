"""Local stand-ins for the services that pushes go to."""

import json
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

from requests import Session
from requests.adapters import HTTPAdapter

JPEG = (Path(__file__).parents[1] / "features/devices/samples/axis-bare-picture.jpg").read_bytes()


@dataclass
class Received:
    path: str
    headers: Message
    body: bytes
    at: float

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    status: int = 200
    json: object = field(default_factory=dict)
    location: str | None = None


class Receiver(ThreadingHTTPServer):
    """Takes webhooks and ntfy messages.

    `status` is a number or a whole `Answer`, or a function of the request that gives one. None hangs.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status = 200
        self.accepted, self.attempts = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def url(self, scheme="json", path=""):
        return f"{scheme}://127.0.0.1:{self.server_port}/{path}"

    def titles(self):
        return [each.json["title"] for each in self.accepted if each.body.startswith(b"{")]

    def as_every_host(self):
        """While this is entered, whatever `requests` sends comes here, so no real service is reached."""
        return mock.patch.object(Session, "get_adapter", lambda *_, **__: _ToPort(self.server_port))

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _ToPort(HTTPAdapter):
    def __init__(self, port):
        super().__init__()
        self.port = port

    def send(self, request, **options):
        local = request.copy()
        local.url = urlsplit(request.url)._replace(scheme="http", netloc=f"127.0.0.1:{self.port}").geturl()
        return super().send(local, **options | {"proxies": {}})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received = Received(self.path, self.headers, body, time.time())
        status = self.server.status(received) if callable(self.server.status) else self.server.status
        self.server.attempts.append(received)
        if status is None:
            self.server.closing.wait()
            return
        answer = status if isinstance(status, Answer) else Answer(status)
        if answer.status == 200:
            self.server.accepted.append(received)
        content = json.dumps(answer.json).encode()
        self.send_response(answer.status)
        self.send_header("Content-Length", str(len(content)))
        if answer.location:
            self.send_header("Location", answer.location)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
