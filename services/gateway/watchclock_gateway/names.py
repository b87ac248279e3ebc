"""Answers Caddy, which asks before it gets a certificate for a name."""

import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer
from urllib.parse import parse_qsl, urlsplit


def answer_caddy(path: Path, is_ours: Callable[[str], bool]) -> None:
    """Listens on that socket from now on, on threads of its own."""

    class Question(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name = dict(parse_qsl(urlsplit(self.path).query)).get("domain", "")
            self.send_response(HTTPStatus.OK if is_ours(name) else HTTPStatus.NOT_FOUND)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    path.unlink(missing_ok=True)
    server = ThreadingUnixStreamServer(str(path), Question)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
