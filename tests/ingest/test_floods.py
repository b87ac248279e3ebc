"""What ingest stores when a device floods it."""

from random import Random

import pytest
from werkzeug.test import Client

from tests.support import sites
from watchclock.simulation.rehearsal import VirtualTime, virtual_host
from watchclock_ingest import admission as limits
from watchclock_ingest.app import IngestApp
from watchclock_ingest.front import Front
from watchclock_ingest.service import Ingest
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.features.devices.records import Heard, Unreadable
from watchclock_shared.site.watch import CurrentSite

PRESS = f"/e/{sites.token('box')}?source=east"


@pytest.fixture
def stored():
    return []


@pytest.fixture
def client(tmp_path, monkeypatch, stored):
    monkeypatch.setattr(Front, "store", lambda _, record: stored.append(record))
    current = CurrentSite(sites.site(sites.device()))
    bus = MemoryBroker().client()
    ingest = Ingest(virtual_host("ingest", tmp_path, current, bus, VirtualTime(sites.START), Random(0)))
    yield Client(IngestApp(ingest))
    ingest.close()


def test_a_flood_of_refusals_is_one_record_until_the_next_event(client, stored):
    for _ in range(2):
        assert {client.delete(PRESS).status_code for _ in range(50)} == {405}
        assert client.get(PRESS).status_code == 200
    assert list(map(type, stored)) == [Unreadable, Heard, Unreadable, Heard]


def test_requests_over_the_rate_limit_are_one_record(client, stored, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_A_MINUTE", 1)
    assert [client.get(PRESS).status_code for _ in range(4)] == [200, 429, 429, 429]
    assert list(map(type, stored)) == [Heard, Unreadable]
    assert "slow down" in stored[1].cause
