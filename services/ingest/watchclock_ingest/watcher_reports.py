"""Answers a watcher's report."""

import json
from collections.abc import Callable

from flask import Response, request

from watchclock_shared.messages.records import Record, WatcherReport
from watchclock_shared.site.model import Watcher

from .admission import Admission
from .formats.watcher import read_report
from .receiver import Receiver
from .replies import Replies


class WatcherReports:
    def __init__(
        self, admission: Admission, receiver: Receiver, store: Callable[[Record], None], replies: Replies
    ) -> None:
        self._admission = admission
        self._receiver = receiver
        self._store = store
        self._replies = replies

    def report(self, token: str) -> Response:
        watcher = self._admission.holder(token, Watcher, request)
        sent = self._receiver.describe(request, "/")
        conditions, time = self._receiver.read(read_report, request, sent)
        self._store(WatcherReport(watcher.id, conditions, time))
        return self._replies.accept(json.dumps({"ok": True, "conditions": len(conditions)}).encode())
