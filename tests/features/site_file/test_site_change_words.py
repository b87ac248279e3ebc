"""What is said of a change to the site file."""

import pytest
from pydantic import Field

from tests.support import sites
from tests.support.sites import HEADER, checkpoint, device, key, route, site, table, tagged, target
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.site.changes import MOST_LINES, say_changes, say_revivals
from watchclock_shared.site.tables import Duration

EAST = checkpoint(name="East Corner")
FIRE = table("alarm", kind="fire")
SMOKE = table("alarm", kind="smoke", source="Lobby")
HOURLY = {"name": "Night round", "every": "1h"}


def changes(old, new):
    return say_changes(site(device(), old), site(device(), new))


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (EAST, EAST.replace("60m", "90m"), "East Corner: threshold 60m → 90m"),
        (EAST, EAST + route(checkpoints=["east"], **HOURLY), "Added the route Night round"),
        (EAST, "", "Removed the checkpoint East Corner"),
        (tagged(name="Roof"), tagged(name="Roof").replace("0123", "3210"), "Roof: tag replaced"),
        (EAST, EAST + 'duty = ["mon 22:00-06:00"]', "East Corner: duty always → mon 22:00-06:00"),
        (EAST, EAST + 'severity = "critical"', "East Corner: severity not set → critical"),
        (target(), target(all_clear=True), "Target phone: all_clear off → on"),
        (
            key("viewer"),
            key("viewer").replace("role = 'viewer'", "role = 'admin'"),
            "Key viewer: role viewer → admin",
        ),
        (FIRE + SMOKE, SMOKE + FIRE, "Changed the order of the alarms"),
        (FIRE + SMOKE, SMOKE, "Removed the alarm for fire"),
        (SMOKE, SMOKE + 'severity = "off"', "Alarm for smoke at Lobby: severity not set → off"),
        (
            EAST + tagged() + route(checkpoints=["east", "roof"], **HOURLY),
            EAST + tagged() + route(checkpoints=["roof"], **HOURLY),
            "Night round: checkpoints lost East Corner",
        ),
        ("", tagged() + 'name = "Two\\nlines"', "Added the checkpoint Two lines"),
    ],
)
def test_a_change_is_said_in_plain_words(old, new, line):
    assert changes(old, new) == [line]


def test_settings_are_said_as_they_are_typed():
    header = HEADER.replace("Singapore", "Tokyo") + 'shifts = ["07:30", "18:00"]\nholidays = [2027-01-01]\n'
    assert say_changes(site(), site(header=header + "keep_backups = 2\n")) == [
        "Site: timezone Asia/Singapore → Asia/Tokyo",
        "Site: shifts gained 07:30; lost 06:00",
        "Site: holidays gained 2027-01-01",
        "Site: keep_backups 7 → 2",
    ]


def test_comments_and_spelling_are_no_change():
    assert changes(EAST, "# Ours" + EAST.replace("threshold = '60m'", 'THRESHOLD = "1h"')) == []


def with_secrets(word):
    return site(
        table("device", id="box", token=f"{word}-token", name=f"Box {word}-token"),
        table("device", id="hub", mqtt=f"mqtt://{word}-user:{word}-password@192.0.2.1", format="frigate"),
        table("checkpoint", id="roof", tag=f"{word}-tag", threshold="1h"),
        table("key", id="grafana", token=f"{word}-key"),
        target(url=f"json://{word}@192.0.2.1"),
        table("report", id="client", url=f"mailtos://me:{word}@example.com", every="month"),
        header=HEADER + f'deadman = "https://example.com/{word}"\nurl = "https://{word}@example.com"\n',
    )


def test_no_secret_is_said():
    first = with_secrets("s3cret1")
    second = with_secrets("s3cret2")
    for old, new in [(site(), first), (first, second), (second, site())]:
        lines = say_changes(old, new)
        assert len(lines) >= 8
        assert "s3cret" not in str([lines, say_revivals(old, new)])


def test_a_new_key_is_covered_and_its_text_is_not_shown():
    class Later(Checkpoint):
        password: str
        pin: int = Field(repr=False)
        grace: Duration

    def with_point(**keys):
        return site().model_copy(update={"checkpoints": [Later(id="east", **keys)]})

    lines = say_changes(
        with_point(password="a", pin=1, grace="5m"), with_point(password="b", pin=2, grace="1d")
    )
    assert lines == ["east: password changed", "east: pin replaced", "east: grace 5m → 1d"]


def test_a_large_change_is_summed_up_and_hides_no_lone_change():
    points = "".join(checkpoint(f"p{number}") for number in range(1000))
    lines = changes(points + EAST, points.replace("60m", "3h") + EAST + 'severity = "info"')
    assert lines == [
        "1,000 checkpoints (p0, p1, p2 and 997 more): threshold 60m → 3h",
        "East Corner: severity not set → info",
    ]
    labels = "".join(tagged(f"p{number}") for number in range(30))
    assert changes(labels, labels.replace("-tag-", "-new-")) == [
        "30 checkpoints (p0, p1, p2 and 27 more): tag replaced"
    ]
    assert changes(labels, labels.replace("60m", "3h", 1).replace("60m", "2h")) == [
        "30 checkpoints (p0, p1, p2 and 27 more): various changes to threshold, such as threshold 60m → 3h"
    ]
    assert changes("", points) == ["Added 1,000 checkpoints: p0, p1, p2 and 997 more"]


def test_a_change_of_everything_is_still_bounded():
    names = ["a", "b", "c"]
    common = {"name": "New", "severity": "info", "duty": ["mon 10:00-20:00"]}
    old = [checkpoint(name) + route(name, [name], every="1h") + target(name) for name in names]
    new = [
        checkpoint(name, threshold="2h", area="N", source=name, **common)
        + route(name, [name], every="2h", in_order=True, **common)
        + target(name, after="5m", remind="1h", all_clear=True, name="New")
        for name in names
    ]
    lines = changes("".join(old), "".join(new))
    assert len(lines) == MOST_LINES
    assert lines[-1] == "And 6 more changes"


def test_secrets_that_would_work_again_are_listed():
    earlier = site(tagged(), key("admin"), device(), checkpoint())
    now = site(tagged().replace(sites.tag("roof"), "a-newer-tag"), device(), tagged("yard"))
    assert say_revivals(now, earlier) == [
        "roof: its old tag would be in use again",
        "The removed key admin would be back, with its token",
    ]
