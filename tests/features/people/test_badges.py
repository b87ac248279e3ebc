"""Whose visit a badge makes, and tying one to a person."""

from contextlib import closing

import pytest

from tests.support.people import page_of, person
from tests.support.sites import START, checkpoint, device
from watchclock_shared.time.durations import DAY
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.people.badges import SEEN_BADGES_KEPT
from watchclock_timer.features.people.store import People
from watchclock_web.core.accounts.accounts import Accounts
from watchclock_web.features.people.roster import RosterSender

CARD = "2874619305"


@pytest.fixture
def site(website):
    site = website(device(), checkpoint()).add_people("admin", "guard")
    site.admin = site.signed_in("admin")
    site.page = page_of(site, "guard")
    return site


def badge_in(site, **fields):
    """The visit that it makes."""
    site.pulse(site.time.now + 10_000)
    site.event("access", "east", **fields)
    site.pulse(site.time.now)
    with site.timer.look() as snapshot:
        near = snapshot.ledger[VisitStore].nearest("east", START + DAY)
    return near[max(near)]


def test_an_untied_badge_has_one_id_and_never_shows_its_number(site):
    named = badge_in(site, by="A. Rahman", badge=CARD)
    nameless = badge_in(site, badge=CARD)
    assert named.by == "A. Rahman"
    assert nameless.by == badge_in(site, by=CARD, badge=CARD).by == "Badge …9305"
    assert named.by_id == nameless.by_id != badge_in(site, badge="1119305").by_id
    assert badge_in(site, badge="Z42").by.startswith("Badge #")
    for path in ("visits", "events", "/history", "/"):
        reply = site.api(path, role="viewer")
        assert reply.status_code == 200
        assert CARD not in reply.text


def test_a_name_alone_is_not_taken_for_an_account(site):
    assert badge_in(site, by="Guard").by_id == "name:guard"


def test_a_badge_that_was_seen_is_offered_and_then_names_its_holder(site):
    badge_in(site, by="A. Rahman", badge="G42")
    assert 'aria-label="Tie G42"' in site.admin.get(site.page).text
    site.admin.submit(site.page, do="tie", badge="g42")
    assert 'aria-label="Tie G42"' not in site.admin.get(site.page).text
    visit = badge_in(site, by="A. Rahman", badge="G42")
    assert (visit.by, visit.by_id) == ("guard", person(site, "guard").author_id)
    assert "already tied to guard" in site.admin.submit(page_of(site, "admin"), do="tie", badge="G42").text
    site.admin.submit(site.page, do="untie", badge="g42")
    assert badge_in(site, by="A. Rahman", badge="G42").by == "A. Rahman"


def test_someone_who_is_removed_keeps_a_name_and_frees_the_badge(site):
    author_id = person(site, "guard").author_id
    site.admin.submit(site.page, do="tie", badge=CARD)
    site.admin.submit("/people", do="remove", name="guard")
    assert badge_in(site, badge=CARD).by == "Badge …9305"
    with site.timer.look() as snapshot:
        assert snapshot.ledger[People][author_id].name == "guard"


def test_a_change_from_the_command_line_reaches_the_timer(site):
    site.admin.submit(site.page, do="tie", badge=CARD)
    with closing(Accounts(site.data, lambda: 0)) as accounts:
        sender = RosterSender(site.web.host, accounts.badges.roster)
        sender.tick()
        accounts.rename("guard", "Aisha", "The command line")
        assert badge_in(site, badge=CARD).by == "guard"
        sender.tick()
    assert badge_in(site, badge=CARD).by == "Aisha"


def test_only_the_latest_badges_are_remembered(site):
    for number in range(1, SEEN_BADGES_KEPT + 2):
        badge_in(site, badge=str(number))
    page = site.admin.get(site.page).text
    assert 'aria-label="Tie 1"' not in page
    assert 'aria-label="Tie 2"' in page


@pytest.mark.parametrize("kind", ["access", "input"])
def test_two_guards_in_one_second_are_two_visits_and_a_repeat_is_none(site, kind):
    site.until("1m")
    for name in ("Aisha", "Ben", "Ben"):
        site.event(kind, "east", id="1", time=site.time.now, by=name)
    assert sorted(visit["by"] for visit in site.until("2m").items("visits")) == ["Aisha", "Ben"]
