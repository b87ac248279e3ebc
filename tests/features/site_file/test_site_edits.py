"""Edits of the site file that must not cost a push."""

import signal

from tests.support.sites import HEADER, device, target
from tests.support.waiting import eventually
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.vocabulary import SERVICES

BOX = device(silent_after="1d")


def restart(site, *names):
    for name in names:
        site.processes[name].send_signal(signal.SIGTERM)
        assert site.processes[name].wait(30) == 0
    site.start(*names, wait=False)


def test_a_url_that_check_refuses_is_not_loaded(install, receiver):
    site = install(BOX, target(url=receiver.url())).start()
    good = site.config.read_text()
    site.write(BOX, target(url="pigeon://hunter2"))
    eventually(lambda: site.metrics()["site_file_valid"] == 0)
    site.event(source="kitchen", kind="fire")
    eventually(lambda: receiver.titles() == ["Maple Court: Fire or smoke: kitchen"])
    assert (site.data / LAST_GOOD).read_text() == good
    assert '[[notify]] "phone": Apprise does not understand' in site.log.read_text()
    assert "hunter2" not in site.log.read_text()


def test_a_new_id_waits_until_every_service_has_been_restarted(install, broker, receiver):
    parts = (BOX, target(url=receiver.url()))
    site = install(*parts, broker=broker).start()
    site.header = HEADER.replace('"test"', '"other"')
    site.write(*parts)

    restart(site, "notifier")
    site.event(source="kitchen", kind="fire")
    eventually(lambda: receiver.titles() == ["Maple Court: Fire or smoke: kitchen"], 30)
    assert '"test"' in (site.data / LAST_GOOD).read_text()

    # The timer goes last, once the others are back, so that at no moment are all four down.
    restart(site, "ingest", "web")
    site.wait_until_well()
    restart(site, "timer")
    eventually(lambda: site.log.read_text().count("starts again on the new site id") == len(SERVICES) - 1, 30)
    site.wait_until_well()
    assert site.metrics()["site_file_valid"] == 1
    assert "Judging the site other" in site.log.read_text()
    site.event(source="stairs", kind="fall")
    eventually(lambda: "Maple Court: Person has fallen: stairs" in receiver.titles(), 30)
