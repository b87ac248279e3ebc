"""One login for the firm: a control room and its site, each on a virtual clock of its own."""

from unittest import mock
from urllib.parse import urlsplit

import pytest

from tests.support import sites
from tests.support.accounts import add_person
from tests.support.website import Website
from watchclock_shared.features.control_room.link import OperatorClaim
from watchclock_shared.features.control_room.messages import AskOperator
from watchclock_shared.features.uplink.calling import Answer, Caller
from watchclock_shared.messages.wire import decode, encode
from watchclock_web.core.accounts.accounts import Accounts
from watchclock_web.features.tunnel.tickets import ticket_signer

ROOM = '[site]\nid = "hq"\ntimezone = "UTC"\n[tunnels]\ndomain = "sites.test"\n'


class Firm:
    def __init__(self, folder, held):
        self._folder, self._held = folder, held
        self.room = self._website("hq", sites.watched_site("maple"), sites.watched_site("oak"), header=ROOM)
        self.accounts = Accounts(self.room.data, lambda: 0)
        held.callback(self.accounts.close)
        self.is_cut = False
        held.enter_context(mock.patch.object(Caller, "call", self._call))
        # In place of the thread that each call is made on, since the room's bus belongs to this one.
        held.enter_context(mock.patch("watchclock_web.core.context.Context.threads", return_value=self))

    def run(self, work, queue_seconds=None):
        return work()

    def site(self, name="maple", **keys):
        return self._website(name, sites.device(), sites.control_room(name, name="HQ", tunnel=True, **keys))

    def operator(self, role="supervisor"):
        add_person(self.room.data, "Olga", role)
        return self.room.signed_in("Olga", door="caddy")

    def _website(self, name, *parts, **options):
        (self._folder / name).mkdir()
        return self._held.enter_context(Website(self._folder / name, *parts, **options))

    def _call(self, _method, url, body):
        if self.is_cut:
            return Answer(failure="There is no connection to it")
        site = self.room.current.site.holder[url.split("/")[-2]]
        answer = self.room.web.host.rpc.ask("web", AskOperator(site.id, decode(OperatorClaim, body)))
        return Answer(200, encode(answer.result(5)))


@pytest.fixture
def firm(tmp_path, held):
    return Firm(tmp_path, held)


def ticket(operator, site="maple"):
    link = urlsplit(operator.get(f"/site/{site}/open").location)
    assert (link.scheme, link.netloc) == ("https", f"{site}.sites.test")
    return link.path


def arrive(site, path):
    browser = site.visitor("tunnel")
    browser.reply = browser.get(path)
    return browser


def test_he_acts_there_under_his_own_name(firm):
    maple = firm.site()
    there = arrive(maple, ticket(firm.operator()))
    assert there.reply.location == "/"
    alert = maple.raise_alarm("stairs")
    there.post(f"/api/v1/alerts/{alert}/ack", headers={"X-CSRFToken": there.csrf_token()})
    assert maple.items("alerts")[0]["acked_by"] == "Olga (HQ)"
    assert "You came from the control room" in there.get("/account").text
    there.submit("/logout")
    assert not there.is_signed_in


@pytest.mark.parametrize(
    ("his", "link", "there"),
    [
        ("guard", {}, "Guard"),
        ("admin", {}, "Supervisor"),
        ("admin", {"role": "viewer"}, "Viewer"),
        ("admin", {"role": "admin"}, "Supervisor"),
        ("admin", {"role": "admin", "remote_admin": True}, "Admin"),
        ("supervisor", {"role": "admin", "remote_admin": True}, "Supervisor"),
    ],
)
def test_he_has_the_lower_role(firm, his, link, there):
    page = arrive(firm.site(**link), ticket(firm.operator(his))).get("/account").text
    assert f'<span class="tag">{there}</span>' in page


def test_the_walls_shared_login_may_only_watch(firm):
    operator = firm.operator()
    firm.accounts.set_shared("Olga", True, "test")
    assert '<span class="tag">Viewer</span>' in arrive(firm.site(), ticket(operator)).get("/account").text


def test_a_ticket_is_for_that_site_once_within_a_minute(firm):
    maple, oak, operator = firm.site(), firm.site("oak"), firm.operator()
    first, second, third = ticket(operator), ticket(operator), ticket(operator)
    assert not arrive(oak, first).is_signed_in
    there = arrive(maple, first)
    assert there.is_signed_in
    assert there.get(first).location == "/"
    assert arrive(maple, first).reply.status_code == 410
    firm.room.until("60s")
    assert arrive(maple, second).is_signed_in
    firm.room.until("61s")
    assert not arrive(maple, third).is_signed_in


def test_a_site_cannot_use_anothers_ticket_by_asking_itself(firm):
    name = ticket_signer(sites.token("maple")).loads(ticket(firm.operator()).rpartition("/")[2])
    stolen = f"/operator/{ticket_signer(sites.token('oak')).dumps(name)}"
    assert arrive(firm.site("oak"), stolen).reply.status_code == 410


@pytest.mark.parametrize(
    "end",
    [
        lambda firm, operator: firm.accounts.remove("Olga", "test"),
        lambda firm, operator: firm.accounts.set_role("Olga", "client", "test"),
        lambda firm, operator: operator.submit("/logout"),
    ],
    ids=["removed", "made a client", "signed out"],
)
def test_what_ends_it_at_the_control_room_ends_it_everywhere(firm, end):
    operator = firm.operator()
    both = {name: firm.site(name) for name in ("maple", "oak")}
    browsers = [arrive(site, ticket(operator, name)) for name, site in both.items()]
    assert [each.is_signed_in for each in browsers] == [True, True]
    end(firm, operator)
    for site in both.values():
        site.until("5s")
    assert [each.is_signed_in for each in browsers] == [False, False]


def test_he_outlasts_a_restart_of_the_control_room_but_is_not_believed_for_ever(firm):
    maple = firm.site()
    there = arrive(maple, ticket(firm.operator()))
    assert there.is_signed_in
    firm.is_cut = True
    assert maple.until("50s") and there.is_signed_in
    assert maple.until("61s") and not there.is_signed_in
    firm.is_cut = False
    assert maple.until("70s") and there.is_signed_in
