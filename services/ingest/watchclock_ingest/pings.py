"""Answers a job's ping."""

import re
from collections.abc import Callable

from flask import Response, request

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.records import Outcome, Ping, Record
from watchclock_shared.site.model import Checkpoint

from .admission import Admission
from .bodies import pieces_of
from .replies import Replies

_SIGNALS: dict[str, Outcome] = {"start": "start", "fail": "failure", "log": "log"}


class Pings:
    def __init__(self, admission: Admission, store: Callable[[Record], None], replies: Replies) -> None:
        self._admission = admission
        self._store = store
        self._replies = replies

    def ping(self, token: str, outcome: str = "0") -> Response:
        job = self._admission.holder(token, Checkpoint, request)
        if outcome in _SIGNALS:
            ping = Ping(job.id, _SIGNALS[outcome])
        elif re.fullmatch("[0-9]{1,3}", outcome) and int(outcome) <= 255:
            exit_status = int(outcome)
            ping = Ping(job.id, "failure" if exit_status else "success", exit_status)
        else:
            raise Refusal("After the token comes /start, /fail, /log, or an exit status from 0 to 255")
        for _ in pieces_of(request):
            pass  # the body is unused, but a request that was cut off must not count as a ping
        self._store(ping)
        return self._replies.accept(b"OK", "text/plain")
