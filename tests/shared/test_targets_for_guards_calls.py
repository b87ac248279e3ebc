"""A guard's panic or missed check call must not be filtered out by accident."""

import pytest

from tests.support.sites import site, tagged, target, welfare
from watchclock_shared.site.cautions import warnings


@pytest.mark.parametrize(
    ("point", "rules", "unheard"),
    [
        (tagged(), ["patrol"], ["panic"]),
        (tagged(), ["event"], []),
        (welfare(), ["patrol"], ["panic", "welfare"]),
        (welfare(), ["panic", "welfare"], []),
    ],
)
def test_a_call_that_no_target_takes_is_warned_of(point, rules, unheard):
    said = " ".join(warnings(site(point, target(rules=rules))))
    assert [rule for rule in ("panic", "welfare") if f"takes {rule} alerts" in said] == unheard
