"""Answers a watcher: a script's report, or the webhook of Alertmanager or Grafana.

A condition that is left out would resolve its alert, so one bad part of a report refuses the whole.
"""

import json
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from werkzeug import Response
from werkzeug.routing import Rule
from werkzeug.wrappers import Request as HttpRequest

from watchclock_ingest.front import Front
from watchclock_ingest.reading.body import inflate
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import load_json
from watchclock_ingest.reading.fields import table, text
from watchclock_ingest.reading.model import MOST_ITEMS, Request
from watchclock_shared.errors import Refusal
from watchclock_shared.features.watchers.records import AlertGroup, Condition, WatcherReport, WatcherWebhook
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.vocabulary import SEVERITIES, Severity

from .alertmanager import LONGEST_DETAIL, LONGEST_KEY, LONGEST_TITLE, is_webhook, prose, read_webhook


def paths(front: Front) -> Iterator[Rule]:
    yield Rule("/watch/<token>", endpoint=partial(_answer, front), methods=["POST", "PUT"])


def _answer(front: Front, request: HttpRequest, token: str) -> Response:
    watcher = front.admission.holder(token, Watcher, request)
    report = front.receiver.read(read_report, request, front.receiver.describe(request, "/"))
    if isinstance(report, AlertGroup):
        front.store(WatcherWebhook(watcher.id, report))
        count = sum(alert.firing for alert in report.alerts)
    else:
        front.store(WatcherReport(watcher.id, report.conditions, report.time))
        count = len(report.conditions)
    return front.accept(json.dumps({"ok": True, "conditions": count}).encode())


class Listing(NamedTuple):
    """Everything that a script sees now, and when it looked."""

    conditions: list[Condition]
    time: int | None


def read_report(request: Request) -> Listing | AlertGroup:
    report = table(load_json(inflate(request.body)))
    return read_webhook(report, request) if is_webhook(report) else _listing(report, request)


def _listing(report: dict[str, object], request: Request) -> Listing:
    entries = report.get("conditions")
    if not isinstance(entries, list):
        raise Refusal('The report has no "conditions" list; send {"conditions": []} when all is well.')
    if len(entries) > MOST_ITEMS:
        raise Refusal("The report lists more than 10,000 conditions.", 413)
    time = time_in(report.get("time"), request)
    if time is None and report.get("time") is not None:
        raise Refusal('"time" is not a time; write it like 2026-03-09T22:00:00+08:00, or leave it out.')
    conditions: dict[str, Condition] = {}
    for number, entry in enumerate(entries, 1):
        condition = _condition(table(entry) if isinstance(entry, dict) else {"key": entry}, number)
        # Of two with the same key, the graver is kept.
        twin = conditions.setdefault(condition.key, condition)
        if SEVERITIES.index(condition.severity) > SEVERITIES.index(twin.severity):
            conditions[condition.key] = condition
    return Listing(list(conditions.values()), time)


def _condition(entry: dict[str, object], number: int) -> Condition:
    sent = entry.get("key")
    key = text(sent, LONGEST_KEY)
    if not key or isinstance(sent, bool):
        raise Refusal(f'Condition {number} has no "key"; give it a text that stays the same between reports.')
    if len(str(sent).strip()) > LONGEST_KEY:
        raise Refusal(f'Condition {number} has a "key" of more than {LONGEST_KEY} characters.')
    return Condition(
        key=key,
        title=_prose(entry, "title", LONGEST_TITLE, number),
        detail=_prose(entry, "detail", LONGEST_DETAIL, number),
        severity=_severity(entry.get("severity"), number),
    )


def _prose(entry: dict[str, object], name: str, longest: int, number: int) -> str | None:
    value = entry.get(name)
    if isinstance(value, (dict, list)):
        raise Refusal(f'Condition {number} has a "{name}" that is not text.')
    return prose(value, longest) or None


def _severity(value: object, number: int) -> Severity:
    word = "warning" if value in (None, "") else text(value).lower()
    for severity in SEVERITIES:
        if word == severity:
            return severity
    raise Refusal(f'Condition {number} has an unknown "severity"; use info, warning or critical.')
