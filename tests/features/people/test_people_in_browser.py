"""A shared login and a badge, with real processes and a real browser."""

from tests.support.accounts import add_person
from tests.support.browser import chromium, expect, signed_in
from tests.support.sites import checkpoint, device
from tests.support.waiting import eventually
from watchclock_web.core.accounts.accounts import Accounts


def test_the_wall_asks_who_is_acting_and_a_badge_names_its_holder(install):
    site = install(device(), checkpoint())
    add_person(site.data, "Wall", "guard")
    assert site.cli("user", "add", "<b>Aisha", "--no-password").returncode == 0
    assert site.cli("user", "share", "Wall").returncode == 0
    accounts = Accounts(site.data, lambda: 0)
    accounts.badges.tie("<b>Aisha", "G42", "The tests")
    accounts.close()
    site.start().event(source="lobby", kind="fire")

    with chromium() as browser:
        wall = signed_in(browser, site, "Wall")
        # The second half of a double tap must not choose a name.
        wall.get_by_role("button", name="Acknowledge").first.dblclick(delay=100)
        asking = wall.get_by_role("dialog", name="Who are you?")
        expect(asking.get_by_role("button")).to_have_text(["<b>Aisha", "Someone else", "Cancel"])
        asking.get_by_role("button", name="Aisha").press("Enter")
        eventually(
            lambda: (
                [alert["acked_by"] for alert in site.items("alerts", subject="box/lobby/fire")]
                == ["<b>Aisha"]
            )
        )

    def badge_names_her():
        site.event(source="east", kind="access", badge="g42")
        return "<b>Aisha" in [visit["by"] for visit in site.items("visits")]

    eventually(badge_names_her)
