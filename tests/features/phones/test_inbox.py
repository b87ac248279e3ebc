"""What phones send goes from the web service to the ledger through a folder, not the broker."""

import pytest

from tests.support.sites import checkpoint, device, route, tagged
from tests.support.story import who
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.messages import AskLapses
from watchclock_shared.features.history.messages import AskVisits
from watchclock_shared.features.phones.records import Scan
from watchclock_shared.features.rounds.messages import AskRounds
from watchclock_shared.storage.inbox import Inbox
from watchclock_shared.time.durations import MINUTE, SECOND


def scan(site, id="one", by="Aisha", age=0):
    site["web"].outbox.store(Scan(id=id, by=who(by), checkpoint="roof", age=age))


def visits(site):
    return site.everything(AskVisits())


def rules(site):
    return [alert.rule for alert in site.alerts()]


def test_a_scan_is_a_visit_by_name_without_waiting_for_the_next_second(world):
    site = world(tagged()).run("10s")
    scanned_at = site.time.now
    scan(site)
    site.run(60)
    assert [(each.at, each.by, each.how) for each in visits(site)] == [(scanned_at, "Aisha", "tag")]
    assert Inbox(site.folder).waiting() == []


@pytest.mark.parametrize("missing", ["ingest", "timer", "broker"])
def test_a_scan_keeps_its_time_while_it_waits(world, missing):
    site = world(tagged()).run("5m")
    site.set_broker(False) if missing == "broker" else site.crash(missing)
    stored_at = site.time.now
    scan(site, age=MINUTE)
    site.run("3m")
    site.set_broker(True)
    site.power_on()
    (visit,) = visits(site.run("5s"))
    assert visit.at == stored_at - MINUTE
    assert visit.received_at == stored_at


def test_the_same_id_is_the_same_scan(world):
    site = world(tagged())
    for by in ("Aisha", "Aisha", "Ben"):
        scan(site, id=by, by=by)
        site.run("2s")
    assert sorted(each.by for each in visits(site)) == ["Aisha", "Ben"]


def test_an_idle_phone_is_no_silent_device(world):
    site = world(tagged(threshold="2m")).run("3m")
    assert rules(site) == ["patrol"]
    assert [lapse.verdict for lapse in site.everything(AskLapses())] == ["missed"]


@pytest.mark.parametrize("down_for", [200, 30 * SECOND])
def test_a_tag_is_blind_while_the_web_service_is_down_however_briefly(world, down_for):
    site = world(device(), checkpoint(threshold="2m"), tagged(threshold="2m"))
    site.run("90s")
    site.crash("web")
    site.run(down_for).start("web")
    lapses = {lapse.checkpoint: lapse for lapse in site.run("80s").everything(AskLapses())}
    assert lapses["east"].blind == []
    assert lapses["roof"].verdict == "unverified"
    (blind,) = lapses["roof"].blind
    assert blind.cause == "web_down"
    assert down_for <= blind.end - blind.start <= down_for + 3 * SECOND


def test_a_web_service_that_stays_down_is_one_alert_and_blames_nobody(world):
    points = [tagged(name, threshold=None) for name in ("north", "east", "south")]
    site = world(tagged(threshold="2m"), *points, route(every="5m")).run("10s")
    site.crash("web")
    site.run("5m").start("web")
    (alert,) = site.run("5s").alerts()
    assert (alert.rule, alert.reason) == ("web_down", "heard")
    assert site.everything(AskRounds())[0].verdict == "unverified"


def test_a_site_with_no_phones_does_not_mind_its_web_service_being_down(world):
    site = world(device(), checkpoint())
    site.crash("web")
    site.run("3m").start("web")
    assert rules(site.run("2s")) == []
    assert not (site.folder / "inbox").exists()


def test_a_scan_that_cannot_be_stored_is_refused_and_the_tag_is_blind(world, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    site = world(tagged(threshold="2m")).run("60s")
    with monkeypatch.context() as patch:
        patch.setattr("watchclock_shared.storage.inbox.write_whole", full)
        with pytest.raises(Refusal) as refused:
            scan(site)
        site.run("20s")
    assert refused.value.status == 503
    assert [lapse.verdict for lapse in site.run("70s").everything(AskLapses())] == ["unverified"]


def test_a_damaged_file_is_kept_and_holds_up_no_other(world):
    site = world(tagged())
    Inbox(site.folder).put("0", b"{")
    scan(site)
    assert len(visits(site.run("2s"))) == 1
    assert (site.folder / "inbox/0.unreadable").read_bytes() == b"{"
