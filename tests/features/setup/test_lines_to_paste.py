import pytest

from tests.support.sites import checkpoint, device, site
from watchclock_shared.features.devices.messages import Source
from watchclock_web.features.setup.sources import source_rows

DOOR = "AccessControllerEvent"


def source(*kinds, name="door"):
    return Source("box", name, kinds[-1], 1, 0, None, dict.fromkeys(kinds, 0))


def pasted(*sources):
    rows = source_rows(list(sources), site(device()))["box"]
    return site(device(), "\n".join(row.lines or "" for row in rows)).checkpoints


@pytest.mark.parametrize("name", ["input:2", 'a"\\b]]', "東門 🚪"])
@pytest.mark.parametrize("kind", ["input", "person", "motion", "line_crossing", "Wave"])
def test_the_lines_to_paste_make_a_checkpoint_that_the_source_visits(name, kind):
    (point,) = pasted(source(kind, name=name))
    assert point.source == name
    assert kind in point.listens_to


@pytest.mark.parametrize(
    ("sent", "counted"),
    [
        (["access", DOOR], ["input", "access"]),
        (["input", "motion", "tamper"], ["input", "access"]),
        ([DOOR], ["input", "access"]),
        (["access_denied", "DoorStatus", "intrusion"], ["input", "access"]),
        (["person", "vehicle"], ["input", "access", "person"]),
        (["motion", "intrusion", "fall"], ["motion"]),
    ],
)
def test_they_count_what_a_person_does_whatever_came_last(sent, counted):
    (point,) = pasted(source(*sent))
    assert point.listens_to == counted


def test_a_fall_is_never_offered_as_a_visit():
    assert pasted(source("fall")) == []


def test_the_lines_of_sources_with_like_names_can_be_pasted_together():
    assert len(pasted(source("input", name="東門"), source("input", name="西門"))) == 2


def test_a_source_with_a_checkpoint_says_which_of_its_kinds_count():
    sources = [source("access", DOOR), source(DOOR, name="gate")]
    door, gate = source_rows(sources, site(device(), checkpoint("door"), checkpoint("gate")))["box"]
    assert door.countings[0].counted == ["access"]
    assert door.countings[0].ignored == [DOOR]
    assert not door.counts_for_nothing
    assert gate.counts_for_nothing
