"""The webhook of Alertmanager, and Grafana's, which has the same shape. It tells of one group of alerts.

Neither retries a webhook that was refused, so an unknown severity or too many alerts is no reason to refuse.
"""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from hashlib import sha256

from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.fields import table, text
from watchclock_ingest.reading.model import MOST_ITEMS, Request
from watchclock_shared.errors import Refusal
from watchclock_shared.features.watchers.records import AlertGroup, Condition, GroupedAlert
from watchclock_shared.vocabulary import Severity

LONGEST_KEY = 500
LONGEST_TITLE = 200
LONGEST_DETAIL = 1000

# The label is free text. Any word that is not here is a warning, and so is pushed by default.
_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("critical", "crit", "emergency", "fatal", "disaster", "page"), "critical"),
    **dict.fromkeys(("info", "information", "informational", "notice", "debug", "none"), "info"),
}
_ALWAYS_FIRING = ("Watchdog", "DeadMansSwitch")
_UNCHECKED_RULE = {"DatasourceNoData": "No data", "DatasourceError": "Query failed"}
_LONGEST_DESCRIPTION = 600  # the rest of the detail is kept for the labels
_LONGEST_ENDING = 80
_NAME_NO_MACHINE = {"alertname", "grafana_folder", "severity", "job"}


def prose(value: object, longest: int) -> str:
    if isinstance(value, str):
        # Cut here, since `text` would end a long one with a digest, which only a name needs.
        value = value.strip()[:longest]
    return text(value, longest)


@dataclass(frozen=True, slots=True)
class _Sent:
    """One alert's fields, by lower-case name."""

    fields: dict[str, object]
    labels: dict[str, object]
    annotations: dict[str, object]

    def label(self, name: str) -> str:
        return text(self.labels.get(name))


def is_webhook(document: dict[str, object]) -> bool:
    """Whether a report is a webhook's.

    `alerts` alone is not enough, since a script may have written that by mistake for `conditions`.
    """
    return (
        "conditions" not in document
        and "alerts" in document
        and not document.keys().isdisjoint({"status", "receiver", "groupkey"})
    )


def read_webhook(document: dict[str, object], request: Request) -> AlertGroup:
    entries = document.get("alerts")
    if not isinstance(entries, list):
        raise Refusal('The webhook has no "alerts" list.')
    group = _digest([text(document.get("receiver")), text(document.get("groupkey"))])
    listed = [_sent(entry, number) for number, entry in enumerate(entries[:MOST_ITEMS], 1)]
    sent = [each for each in listed if not _is_only_a_sign_of_life(each)]
    telling = _telling_labels(sent, table(document.get("grouplabels")))
    alerts = [_alert(each, labels, request) for each, labels in zip(sent, telling, strict=True)]
    truncated = document.get("truncatedalerts")
    left_out = len(entries) - len(listed) + (max(truncated, 0) if isinstance(truncated, int) else 0)
    all_resolved = _is_resolved(document)
    overflow = _overflow(document, group, left_out)
    return AlertGroup(
        id=group,
        alerts=[*alerts, GroupedAlert(overflow, firing=left_out > 0 and not all_resolved)],
        rest_resolved=left_out > 0 and all_resolved,
    )


def _sent(entry: object, number: int) -> _Sent:
    fields = table(entry)
    sent = _Sent(fields, table(fields.get("labels")), table(fields.get("annotations")))
    if not sent.labels and not text(fields.get("fingerprint")):
        raise Refusal(f'Alert {number} has neither "labels" nor a "fingerprint", so it cannot be told apart.')
    return sent


def _telling_labels(alerts: list[_Sent], group: dict[str, object]) -> list[list[str]]:
    """For each alert, the labels that tell it from others with its title, in this webhook or in another."""
    titles = [_words(each, telling=[])[0] for each in alerts]
    namesakes: dict[str | None, list[_Sent]] = defaultdict(list)
    for title, each in zip(titles, alerts, strict=True):
        namesakes[title].append(each)
    differing = {}
    for title, same in namesakes.items():
        pairs = Counter((name, text(value)) for each in same for name, value in each.labels.items())
        differing[title] = {name for (name, _), count in pairs.items() if count < len(same)}
    grouping = group.keys() - _NAME_NO_MACHINE
    return [
        sorted(each.labels.keys() & (differing[title] | (set() if each.label("instance") else grouping)))
        for title, each in zip(titles, alerts, strict=True)
    ]


def _alert(sent: _Sent, telling: list[str], request: Request) -> GroupedAlert:
    key = text(sent.fields.get("fingerprint"), LONGEST_KEY) or _digest(sent.fields["labels"])
    firing = not _is_resolved(sent.fields)
    is_test = sent.label("alertname") == "TestAlert" and sent.label("instance") == "Grafana"
    condition = Condition(key)
    if firing:
        title, description = _words(sent, telling)
        condition = replace(
            condition,
            title="Test notification from Grafana" if is_test else title,
            detail=_detail(description, sent),
            severity=_severity(sent.labels),
        )
    return GroupedAlert(
        condition,
        firing=firing,
        started=time_in(sent.fields.get("startsat"), request),
        ended=None if firing else time_in(sent.fields.get("endsat"), request),
        is_test=is_test,
    )


def _is_resolved(fields: dict[str, object]) -> bool:
    return text(fields.get("status")).lower() == "resolved"


def _is_only_a_sign_of_life(sent: _Sent) -> bool:
    """Whether an alert only shows that alerting works.

    Common sets of Prometheus rules have one that always fires, to show that alerting works.
    """
    return sent.label("alertname") in _ALWAYS_FIRING and sent.label("severity").lower() in ("", "none")


def _words(sent: _Sent, telling: list[str]) -> tuple[str | None, str]:
    """Its title and its description."""
    name = sent.label("alertname")
    if name in _UNCHECKED_RULE and sent.label("rulename"):
        # Grafana copies the rule's own summary into these, which would claim a problem that nobody has seen.
        title = prose(f"{_UNCHECKED_RULE[name]}: {sent.label('rulename')}", LONGEST_TITLE)
        error = prose(sent.annotations.get("error"), _LONGEST_DESCRIPTION)
        return _with_labels(title, "", sent, telling), f"Grafana cannot check this rule. {error}".strip()
    title = prose(sent.annotations.get("summary"), LONGEST_TITLE) or prose(name, LONGEST_TITLE)
    # One rule often fires for many machines at once, with the same summary for each.
    title = title and _with_labels(title, sent.label("instance"), sent, telling)
    description = sent.annotations.get("description") or sent.annotations.get("message")
    return title or None, prose(description, _LONGEST_DESCRIPTION)


def _with_labels(title: str, instance: str, sent: _Sent, telling: list[str]) -> str:
    parts = [instance] if instance not in title else []
    parts += [f"{text(name)}={sent.label(name)}" for name in telling if not name.startswith("__")]
    if not parts:
        return title
    ending = f" ({text(', '.join(parts), _LONGEST_ENDING)})"
    return title[: LONGEST_TITLE - len(ending)] + ending


def _detail(description: str, sent: _Sent) -> str | None:
    parts = [
        description,
        _listed("Labels", sent.fields.get("labels")),
        _listed("Values", sent.fields.get("values")),
    ]
    return prose(" · ".join(filter(None, parts)), LONGEST_DETAIL) or None


def _listed(heading: str, values: object) -> str:
    """Labels or values on one line.

    Names that start with two underscores are the sender's own bookkeeping.
    """
    if not isinstance(values, dict):
        return ""
    pairs = [f"{text(name)}={text(value)}" for name, value in values.items() if not name.startswith("__")]
    return f"{heading}: {', '.join(pairs)}" if pairs else ""


def _severity(labels: dict[str, object]) -> Severity:
    return _SEVERITIES.get(text(labels.get("severity")).lower(), "warning")


def _overflow(document: dict[str, object], group: str, left_out: int) -> Condition:
    """The condition that stands for the alerts which did not fit in the webhook."""
    key = f"left-out-{group}"
    if not left_out:
        return Condition(key)
    labels = _listed("Group", document.get("grouplabels"))
    name = text(table(document.get("grouplabels")).get("alertname")) or text(document.get("receiver"))
    detail = (
        f"{text(left_out)} more did not fit in the webhook; see them in Alertmanager or Grafana. "
        f"Raise its max_alerts, or make its groups smaller. {labels}"
    )
    return Condition(
        key,
        title=prose(f"More alerts than were sent: {name}".removesuffix(": "), LONGEST_TITLE),
        detail=prose(detail, LONGEST_DETAIL),
        severity="critical" if _severity(table(document.get("commonlabels"))) == "critical" else "warning",
    )


def _digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
