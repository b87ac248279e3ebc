"""A stand-in for a phone and for the client's mailbox, which prints what it gets."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import click


class _Phone(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        push = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        what_happens = "The client is sent a PDF" if self.path == "/client" else "The phone buzzes"
        click.echo(f"  {what_happens}: {push['title']}")
        self.send_response(200)
        self.end_headers()

    def log_message(self, format: str, *_: object) -> None:
        """Keeps the access log off the terminal."""


def start_phone() -> int:
    """Returns the port that it listens on."""
    server = HTTPServer(("127.0.0.1", 0), _Phone)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
