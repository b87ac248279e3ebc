"""Local stand-ins for the services that pushes go to."""

import json
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    headers: Message
    body: bytes
    at: float

    @property
    def json(self):
        return json.loads(self.body)


class Receiver(ThreadingHTTPServer):
    """Takes webhooks and ntfy messages. `status` may be a function of the request; None hangs."""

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

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received = Received(self.path, self.headers, body, time.time())
        status = self.server.status(received) if callable(self.server.status) else self.server.status
        self.server.attempts.append(received)
        if status is None:
            self.server.closing.wait()
            return
        if status == 200:
            self.server.accepted.append(received)
        self.send_response(status)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
