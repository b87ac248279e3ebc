"""Answers a watcher: a script's report, or the webhook of Alertmanager or Grafana."""

import json
from collections.abc import Callable

from werkzeug import Request, Response

from watchclock_shared.features.watchers.records import AlertGroup, WatcherReport, WatcherWebhook
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.messages.records import Record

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

    def report(self, request: Request, token: str) -> Response:
        watcher = self._admission.holder(token, Watcher, request)
        sent = self._receiver.describe(request, "/")
        report = self._receiver.read(read_report, request, sent)
        if isinstance(report, AlertGroup):
            self._store(WatcherWebhook(watcher.id, report))
            count = sum(alert.firing for alert in report.alerts)
        else:
            self._store(WatcherReport(watcher.id, report.conditions, report.time))
            count = len(report.conditions)
        return self._replies.accept(json.dumps({"ok": True, "conditions": count}).encode())
