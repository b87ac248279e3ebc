import gzip

import pytest

from tests.support.parsing import NOON, request
from watchclock_ingest.features.watchers.reports import read_report
from watchclock_shared.errors import Refusal
from watchclock_shared.features.watchers.records import Condition


def test_a_report():
    full = {"key": "disk", "Title": "Disk is full", "detail": "2%\nleft", "severity": "CRITICAL"}
    body = {"time": "2026-03-09 12:00:00", "conditions": [full, "fan", 0, {"key": 7, "severity": None}]}
    assert read_report(request(body)) == (
        [
            Condition("disk", "Disk is full", "2% left", "critical"),
            Condition("fan"),
            Condition("0"),
            Condition("7"),
        ],
        NOON,
    )


def test_an_empty_compressed_report():
    assert read_report(request(gzip.compress(b'{"conditions": []}'))) == ([], None)


def test_a_key_listed_twice_is_one_condition_at_its_worst():
    entries = [{"key": "a", "severity": severity} for severity in ("info", "critical", "warning")]
    assert read_report(request({"conditions": entries}))[0] == [Condition("a", severity="critical")]


def test_long_texts():
    entry = {"key": "k" * 500, "title": "t" * 300, "detail": "d" * 2000}
    assert read_report(request({"conditions": [entry]}))[0] == [Condition("k" * 500, "t" * 200, "d" * 1000)]


def test_ten_thousand_conditions_and_no_more():
    assert len(read_report(request({"conditions": list(range(10_000))}))[0]) == 10_000
    with pytest.raises(Refusal) as caught:
        read_report(request({"conditions": list(range(10_001))}))
    assert caught.value.status == 413


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "not JSON"),
        ('{"conditions": ["a"', "not JSON"),
        ([], '"conditions"'),
        ({}, '"conditions"'),
        ({"conditions": None}, '"conditions"'),
        ({"conditions": "a"}, '"conditions"'),
        ({"conditions": ["a", {"title": "b"}]}, 'Condition 2 has no "key"'),
        ({"conditions": [" "]}, '"key"'),
        ({"conditions": [True]}, '"key"'),
        ({"conditions": [["a"]]}, '"key"'),
        ({"conditions": ["k" * 501]}, "500 characters"),
        ({"conditions": [{"key": "a", "severity": "high"}]}, '"severity"'),
        ({"conditions": [{"key": "a", "title": {}}]}, '"title"'),
        ({"conditions": [], "time": "03/04/2026 12:00"}, '"time"'),
    ],
)
def test_one_bad_part_refuses_the_whole_report(body, cause):
    with pytest.raises(Refusal) as caught:
        read_report(request(body))
    assert caught.value.status == 400
    assert cause in str(caught.value)
