"""An admin joins a guard whom a reader names to his account, for past visits too."""

import pytest

from tests.support.history_page import lines
from tests.support.report_formats import report, rows
from tests.support.sites import checkpoint, device, route, tagged
from watchclock_shared.features.phones.records import Scan, Who


@pytest.fixture
def site(website):
    """The guard walks two rounds: he scans the roof, and the reader at the door has its own name for him."""
    door = checkpoint("door", threshold=None, kinds=["access"])
    it = website(device(), door, tagged("roof", None), route(checkpoints=["roof", "door"], every="1h"))
    it.add_people("guard", "admin")
    it.guard = next(each for each in it._accounts.people() if each.name == "guard")
    for minute in (5, 65):
        it.until(f"{minute}m").send(
            Scan(id=str(minute), checkpoint="roof", by=Who("guard", it.guard.author_id))
        )
        it.event("access", "door", by="A. GUARD")
    return it.until("70m")


def walked(site):
    return {
        each["name"]: (each["rounds_walked"], each["rounds_shared"], each["visits"])
        for each in report(site).json["guards"]
    }


def press(site, do, named="name:a. guard"):
    return site.signed_in("admin").submit(f"/people/{site.guard.id}", do=do, named=named)


def test_the_two_become_one_and_can_be_parted(site):
    apart = {"guard": (0, 2, 2), "A. GUARD": (0, 2, 2)}
    assert walked(site) == apart
    assert "Join A. GUARD" in site.api(f"/people/{site.guard.id}").text
    assert press(site, "join").status_code == 302
    assert walked(site) == {"guard": (2, 0, 4)}
    assert [row["walked_by"] for row in rows(site, "rounds-csv")] == ["guard", "guard"]
    assert {point["by"] for point in site.items("rounds")[0]["points"]} == {"guard"}
    assert len(lines(site, "/history/visits", person="guard")) == 4
    assert "“A. GUARD” to guard" in lines(site, "/history/actions")[0]
    press(site, "part")
    assert {name: counts for name, counts in walked(site).items() if name != "admin"} == apart


def test_only_someone_whom_a_device_names_can_be_joined(site):
    assert press(site, "join", named=site.guard.author_id).status_code == 409
