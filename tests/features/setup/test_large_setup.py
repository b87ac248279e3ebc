"""The Setup page of a large site."""

import re

from tests.support.sites import checkpoint, device


def sources_on(site, query):
    return re.findall('<th scope="row"><code>(.*?)</code>', site.api(f"/setup?{query}").text)


def test_sources_are_paged_and_can_be_found(website):
    site = website(device(), checkpoint(name="East Corner")).until("1m").event("motion", "east")
    for number in range(44):
        site.event("input", f"door {number}")
    pages = [sources_on(site, f"page={number}") for number in (1, 2, 3)]
    assert [len(page) for page in pages] == [20, 20, 5]
    assert len({name for page in pages for name in page}) == 45
    assert sources_on(site, "page=99") == pages[-1]
    assert sources_on(site, "find=DOOR+43") == ["door 43"]
    assert sources_on(site, "find=corner") == sources_on(site, "show=uncounted") == ["east"]


def test_many_devices_are_a_list_from_which_any_can_be_opened(website):
    site = website(*(device(f"camera-{number}") for number in range(210)))
    listing = site.api("/setup").text
    assert listing.count('href="/setup?device=') == 210
    assert re.findall("/setup/address/e/(camera-\\d+)", site.api("/setup?device=camera-209").text) == [
        "camera-209"
    ]
