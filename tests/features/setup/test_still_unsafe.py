"""The Setup page's list of what is still unsafe, and its hidden addresses."""

import html
import re

import pytest

from tests.support.sites import HEADER, checkpoint, device, job, key, route, tagged, target, token, watcher

SAFE = HEADER + 'url = "http://guard-pc.test"\ndeadman = "http://deadman.test/secret"\n'


def unsafe(site):
    section = re.search('id="unsafe"(.*?)</section>', site.api("/setup").text, re.DOTALL)[1]
    return [html.unescape(each) for each in re.findall("<p>(.*?)</p>", section)]


def test_the_list_vanishes_when_all_is_well(website):
    site = website(device(heartbeat="30s"), checkpoint(), target(), header=SAFE)
    assert unsafe(site) == []
    assert 'id="unsafe" hidden' in site.api("/setup").text


def test_hundreds_of_unsupervised_devices_are_one_line(website):
    site = website(*(device(f"camera-{number}") for number in range(200)), target(), header=SAFE)
    (line,) = unsafe(site)
    assert line.startswith("200 devices are unsupervised")


def test_every_warning_is_there_and_none_speaks_toml(website):
    point = checkpoint(name="East Corner", kinds="persn", duty="holiday 08:00-18:00")
    site = website(device(format="hikvision"), point, tagged(), target(prompts=True, rules="patrol"))
    page = site.with_site_file().api("/setup").text
    said = " ".join(unsafe(site))
    for fact in [
        "box is unsupervised",
        "no address for phones",
        "labels cannot be printed",
        "no deadman",
        "asks for prompts",
        "No target takes panic",
        "East Corner can never be visited",
        "lists no holiday",
        'Did you mean "person"',
    ]:
        assert fact in said
    assert "[[" not in page
    assert "[site]" not in page
    assert 'href="/setup/edit/checkpoint/entry/east?next=/setup"' in page


def test_the_examples_that_nobody_used_can_be_removed(website):
    examples = [checkpoint("north-gate", name="North Gate"), checkpoint("west-door", name="West Door")]
    site = website(device(), *examples).with_site_file().add_people("admin")
    site.until("1m").visit("north-gate").until("2m")
    assert unsafe(site)[-1].endswith(": West Door.")
    site.signed_in("admin").submit("/start/examples", points="west-door")
    assert "example" not in " ".join(unsafe(site))


@pytest.mark.parametrize(("path", "name"), [("e", "box"), ("ping", "backup"), ("watch", "certs")])
def test_an_address_is_given_only_when_asked_for(website, path, name):
    site = website(device(), job(), watcher())
    page = site.api("/setup").text
    assert token(name) not in page
    assert f'data-secret="/setup/address/{path}/{name}"' in page
    assert f":8081/{path}/{token(name)}<" in site.api(f"/setup/address/{path}/{name}").text
    assert site.api(f"/setup/address/{path}/absent").status_code == 404


def test_with_the_timer_down_the_page_does_not_say_that_nothing_was_heard(website):
    site = website(device(), checkpoint()).with_site_file()
    site.web.up = lambda service: False
    page = site.api("/setup").text
    assert "no press can show" in page
    assert "Not heard yet" not in page
    assert "No event yet" not in page
    assert "Show address" in page


def test_every_link_leads_to_a_page(website):
    point = checkpoint(kinds="persn")
    site = website(device(), point, checkpoint("west-door", name="West Door"), tagged()).with_site_file()
    admin = site.add_people("admin").until("1m").visit("east").event("input", "new").signed_in("admin")
    links = set(re.findall('href="(/(?:setup|start)[^"#]*)', admin.get("/setup").text))
    assert len(links) > 20
    assert [link for link in links if admin.get(html.unescape(link)).status_code >= 400] == []


def test_a_mistake_in_the_file_leads_to_the_earlier_versions(website):
    site = website(device()).with_site_file()
    site.site_file.write_text("[site")
    assert "Go back to a good version" in site.reload().api("/setup").text


@pytest.mark.parametrize("cleared_by", ["its advice", "a visit"])
def test_a_post_on_a_camera_that_sees_people_is_not_unsafe(website, cleared_by):
    camera = device(format="hikvision", heartbeat="30s")
    post = {"rule": "post", "source": "channel:1"}
    site = website(camera, checkpoint(**post), target(), header=SAFE)
    assert "unlikely to send" in unsafe(site)[0]
    if cleared_by == "a visit":
        site.event("person", "channel:1")
    else:
        site.edit(key("admin"), camera, checkpoint(**post, kinds=["person"]), target(), header=SAFE)
    assert unsafe(site.until("1m")) == []


def test_a_route_with_no_shortest_is_unsafe(website):
    site = website(tagged("a"), tagged("b"), route(checkpoints=["a", "b"]), target(), header=SAFE)
    (line,) = unsafe(site)
    assert line.endswith('turns a skipped round into "cannot tell". Try 2 min.')
