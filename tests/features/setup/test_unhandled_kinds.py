"""The Setup page says when a device sends a kind of event that nothing handles."""

import html
import re

import pytest

from tests.support.sites import checkpoint, device, key


def listed(it):
    page = it.api("/setup").text
    section = re.search('id="unhandled">(.*?)</section>', page, re.DOTALL)
    return (
        [html.unescape(each) for each in re.findall("<pre[^>]*>(.*?)</pre>", section[1], re.DOTALL)]
        if section
        else []
    )


def test_it_is_listed_from_the_first_time_until_its_lines_are_pasted(website):
    it = website(device()).until("1m").event('Gas "leak" <b>', "kitchen").event("motion", "kitchen")
    (lines,) = listed(it.event('Gas "leak" <b>', "cellar"))
    it.edit(key("admin"), device(), lines).until("2m").event('Gas "leak" <b>', "kitchen")
    assert listed(it) == []
    assert [alert.rule for alert in it.alerts()] == ["event"]


def test_our_own_kinds_and_those_that_are_visits_are_not_listed(website):
    it = website(device(), checkpoint(kinds="Wave")).until("1m")
    assert listed(it.event("wave", "east").event("vehicle").event("fall")) == []
    assert len(listed(it.event("wave", "west"))) == 1


@pytest.mark.parametrize(("alert", "rules"), [("yes", ["event"]), ("no", [])])
def test_a_button_alerts_on_it_or_ignores_it_and_only_once(website, alert, rules):
    it = website(device()).with_site_file().add_people("admin").until("1m").event('Gas "leak"', "kitchen")
    assert listed(it) == []
    assert "Alert on it" in it.api("/setup").text
    for choice in (alert, "yes", "no"):
        it.signed_in("admin").submit("/setup/kinds", device="box", kind='Gas "leak"', alert=choice)
    it.reload().until("2m").event('Gas "leak"', "kitchen")
    assert "Alert on it" not in it.api("/setup").text
    assert len(it.current.site.alarms) == 1
    assert [each.rule for each in it.alerts()] == rules
