"""Makes ingest's replies, and counts each for the metrics."""

import json

from werkzeug import Response

from .traffic import TrafficLog

_JSON = "application/json"
_RETRY_AFTER_SECONDS = {429: "60", 503: "5"}


class Replies:
    def __init__(self, traffic: TrafficLog) -> None:
        self._traffic = traffic

    def accept(self, body: bytes, content_type: str = _JSON) -> Response:
        self._traffic.replies[200] += 1
        return Response(body, content_type=content_type)

    def refuse(self, status: int, text: str) -> Response:
        self._traffic.replies[status] += 1
        wait = _RETRY_AFTER_SECONDS.get(status)
        body = json.dumps({"error": text}) + "\n"
        return Response(body, status, {"Retry-After": wait} if wait else None, content_type=_JSON)
