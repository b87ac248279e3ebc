"""The Setup page says when a device sends a kind of event that nothing handles."""

import html
import re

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
