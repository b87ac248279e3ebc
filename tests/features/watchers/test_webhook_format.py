"""What is made of each alert in a webhook from Alertmanager or Grafana."""

import pytest

from tests.support.parsing import reported, request
from tests.support.webhooks import firing, webhook
from watchclock_ingest.features.watchers.reports import read_report
from watchclock_shared.errors import Refusal
from watchclock_shared.features.watchers.records import AlertGroup, Condition
from watchclock_shared.messages.wire import decode, encode


def conditions(*alerts, **fields):
    group = read_report(request(webhook(*alerts, **fields)))
    return [alert.condition for alert in group.alerts if alert.firing]


def test_an_alert_with_everything():
    words = {"summary": "The disk is nearly full", "description": "93%\nused"}
    alert = firing("c0ffee", annotations=words, instance="nas:9100", severity="critical", __rule_uid__="x")
    assert conditions(alert | {"values": {"B": 93.5}}) == [
        Condition(
            key="c0ffee",
            title="The disk is nearly full (nas:9100)",
            detail="93% used · Labels: alertname=DiskFull, instance=nas:9100, severity=critical"
            " · Values: B=93.5",
            severity="critical",
        )
    ]


@pytest.mark.parametrize(
    ("alert", "title"),
    [
        (firing(), "DiskFull"),
        (firing(annotations={"summary": "nas is full"}, instance="nas"), "nas is full"),
        (firing(annotations={"summary": "x" * 500}, instance="nas"), "x" * 194 + " (nas)"),
        (
            firing(annotations={"summary": "Full"}, alertname="DatasourceNoData", rulename="Disk"),
            "No data: Disk",
        ),
        (firing(alertname="DatasourceError", rulename="Disk"), "Query failed: Disk"),
    ],
    ids=["name", "instance-in-summary", "long", "no-data", "error"],
)
def test_titles(alert, title):
    assert conditions(alert)[0].title == title


def test_alerts_with_one_title_are_named_by_the_labels_in_which_they_differ():
    group = read_report(request(reported("grafana-no-instance-label")))
    assert [alert.condition.title for alert in group.alerts if alert.firing] == [
        f"Disk nearly full (host=nvr-{name})" for name in ("north", "south", "gate")
    ]
    disks = [firing(disk, instance="nas", job="node", mountpoint=disk) for disk in ("/", "/data")]
    assert [each.title for each in conditions(*disks, firing("c", instance="pc", mountpoint="/"))] == [
        "DiskFull (nas, mountpoint=/)",
        "DiskFull (nas, mountpoint=/data)",
        "DiskFull (pc)",
    ]


def test_alerts_that_come_in_groups_of_their_own_are_named_by_what_groups_them():
    labels = {"host": "nvr-north", "grafana_folder": "Recorders", "severity": "warning"}
    (alone,) = conditions(firing(**labels), groupLabels={"alertname": "DiskFull", **labels})
    assert alone.title == "DiskFull (host=nvr-north)"


def test_a_rule_that_grafana_cannot_check_gives_the_error_and_not_the_rules_claim():
    words = {"description": "The disk is full", "Error": "connection refused"}
    (condition,) = conditions(firing(annotations=words, alertname="DatasourceError", rulename="Disk"))
    assert "connection refused" in condition.detail
    assert "is full" not in condition.detail


@pytest.mark.parametrize(
    ("label", "severity"),
    [("Critical", "critical"), ("page", "critical"), ("none", "info"), ("P3", "warning"), ("", "warning")],
)
def test_severities(label, severity):
    assert conditions(firing(severity=label))[0].severity == severity


def test_with_no_fingerprint_the_labels_are_the_key_in_any_order():
    alerts = [firing("", a="1", b="2"), firing("", b="2", a="1"), firing("", a="1", b="3")]
    one, reordered, other = (condition.key for condition in conditions(*alerts))
    assert one == reordered != other


def test_the_alert_that_always_fires_is_no_condition_but_a_real_one_of_that_name_is():
    assert conditions(firing(alertname="Watchdog", severity="none")) == []
    assert len(conditions(firing(alertname="Watchdog", severity="critical"))) == 1


def test_alerts_past_the_limit_are_counted_and_not_refused():
    alerts = [{"status": "firing", "fingerprint": number} for number in range(10_003)]
    *kept, overflow = conditions(*alerts, truncatedAlerts=4)
    assert len(kept) == 10_000
    assert overflow.detail.startswith("7 more")


@pytest.mark.parametrize(
    "odd", [None, True, -1, 10**30, 1.5, "\ud800\0" * 900, [[]], {"\ud800": {}}], ids=type
)
def test_a_field_of_any_shape_gives_a_group_that_can_be_stored(odd):
    alert = firing(annotations={"summary": odd, "description": odd}, instance=odd, severity=odd)
    alerts = [alert | {name: odd} for name in [*alert, "values"]]
    body = webhook(*alerts, groupKey=odd, groupLabels=odd, commonLabels=odd, truncatedAlerts=odd)
    group = read_report(request(body))
    assert decode(AlertGroup, encode(group)) == group


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"alerts": []}, '"conditions"'),
        (webhook(alerts=None), '"alerts"'),
        (webhook(alerts=[firing(), "text"]), "Alert 2"),
    ],
)
def test_what_is_no_webhook_is_refused(body, cause):
    with pytest.raises(Refusal, match=cause):
        read_report(request(body))


def test_a_report_with_a_webhooks_fields_is_still_a_report():
    assert read_report(request(webhook(firing(), conditions=["a"]))) == ([Condition("a")], None)
