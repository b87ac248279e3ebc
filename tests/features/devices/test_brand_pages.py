"""Each brand's page lists what its format reports, and the format reports what the page lists."""

import re

import pytest

from tests.support.mosquitto import PROJECT
from tests.support.parsing import read
from watchclock_ingest.features.devices.formats import contact_id, hikvision_access
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED, NAMES, kinds_now
from watchclock_shared.vocabulary import KINDS

MESSAGES = {
    "hikvision": lambda name: {"eventType": name},
    "dahua": lambda name: {"Code": name},
    "uniview": lambda name: {"AlarmType": name},
    "aibox": lambda name: {"Result": {"Type": name}},
    "vigi": lambda name: {"event_list": [{"event_type": [name]}]},
    "reolink": lambda name: {"alarm": {"type": name}},
    "unifi": lambda name: {"alarm": {"triggers": [{"key": name}]}},
}


def rows(brand, heading):
    """The cells of the first table under this heading, without their backticks."""
    section = (PROJECT / f"docs/devices/{brand}.md").read_text().partition(f"# {heading}\n")[2]
    lines = re.search(r"(?:^\|.*\n)+", section, re.MULTILINE)[0].replace("`", "").splitlines()
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]]


def numbers(cell):
    spans = re.findall(r"(\d+)(?: to (\d+))?", cell)
    return tuple(n for first, last in spans for n in range(int(first), int(last or first) + 1))


def kinds_read(brand, name):
    return [seen.kind for seen in read(brand, MESSAGES[brand](name)).sightings] or ["heartbeat"]


@pytest.mark.parametrize("brand", NAMES)
def test_the_page_lists_every_name(brand):
    listed = {kind: tuple(names.split(", ")) for names, kind in rows(brand, "What it reports")}
    assert listed == NAMES[brand]
    assert listed.keys() <= KINDS | {ACCESS_DENIED}


@pytest.mark.parametrize("brand", NAMES)
def test_each_listed_name_arrives_as_its_kind(brand):
    for names, kind in rows(brand, "What it reports"):
        for name in names.split(", "):
            assert kinds_read(brand, name) == [kind], name


@pytest.mark.parametrize("brand", NAMES)
def test_any_other_name_is_kept(brand):
    assert kinds_read(brand, "SomethingNew") == ["SomethingNew"]


def test_the_page_lists_every_contact_id_code():
    assert {kind: numbers(codes) for codes, kind in rows("hikvision", "Alarm panels")} == contact_id.EVENTS


def test_the_page_lists_every_access_code():
    table = rows("hikvision", "Access terminals")
    starts = {(int(major), kind): numbers(codes) for major, codes, _, kind in table}
    ends = {(int(major), kind): numbers(codes) for major, _, codes, kind in table if codes}
    assert starts == hikvision_access.STARTS
    assert ends == hikvision_access.ENDS


@pytest.mark.parametrize(
    ("brand", "name", "kinds"),
    [
        ("hikvision", "FIREDETECTION", ("fire",)),
        ("dahua", "AccessControl", ("access", "access_denied", "panic")),
        ("hikvision", "parking", ()),
        ("uniview", "MotionAlarm", ()),
        ("native", "fireDetection", ()),
    ],
)
def test_what_a_vendors_name_in_a_site_file_arrives_as(brand, name, kinds):
    assert kinds_now(brand, name) == kinds
