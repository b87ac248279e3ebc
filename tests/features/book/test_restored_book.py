"""The occurrence book through backups, restores and a killed timer."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from random import Random

import pytest
from PIL import Image

from tests.support.photos import jpeg
from tests.support.sites import HEADER, START, device
from tests.support.waiting import eventually
from tests.support.website import Website
from watchclock.commands.restore import restore_backup, start_afresh
from watchclock.options import Options
from watchclock.runtime.nightly import Nightly
from watchclock.simulation.rehearsal import VirtualTime, virtual_host
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.storage.database import remove_database
from watchclock_shared.time.durations import HOUR

PHOTO = jpeg(Image.new("RGB", (40, 30), "red"))


def options_for(data):
    return Options(config=data / "site.toml", data=data, host="", web_port=0, ingest_port=0)


def back_up_at_night(site):
    (site.data / LAST_GOOD).write_text(HEADER)
    time = VirtualTime(START)
    host = virtual_host("timer", site.data, site.current, MemoryBroker().client(), time, Random(1))
    nightly = Nightly(options_for(site.data), host)
    time.move_to(START + HOUR)
    nightly.tick()
    return next(site.data.glob("backups/*.zip"))


def write(site, text):
    return site.api("entries", "POST", data={"text": text, "photo": (BytesIO(PHOTO), "a.jpg")}).json["number"]


def book_in(data):
    """Each entry's text by its number, once one more has been written."""
    with Website(data, device()) as site:
        # The fixture's ids are seeded, and the ledger remembers the answer to the first one.
        site.web.host.rpc.new_id()
        write(site, "Next")
        return {entry["number"]: entry["text"] for entry in site.items("entries")}


@pytest.fixture
def backup(tmp_path):
    """It holds entry 1, and 2 and 3 were written after it."""
    with Website(tmp_path, device()) as site:
        write(site, "Before")
        path = back_up_at_night(site)
        write(site, "After")
        write(site, "Later")
    return path


@pytest.mark.parametrize("ledger", ["sound", "damaged", "lost"])
def test_the_same_computer_carries_on_after_the_highest_number(tmp_path, backup, ledger):
    if ledger != "sound":
        remove_database(tmp_path / "ledger.db")
    if ledger == "damaged":
        (tmp_path / "ledger.db").write_bytes(b"rubbish" * 1000)
    assert "Entries 2 to 3 are not in that backup" in restore_backup(
        options_for(tmp_path), backup, force=True
    )
    book = book_in(tmp_path)
    assert list(book) == [1, 4, 5]
    assert "Entries 2 to 3 are not in that backup" in book[4]


def test_a_new_computer_gets_the_photographs_and_says_that_numbers_may_repeat(tmp_path, backup):
    data = tmp_path / "new"
    restore_backup(options_for(data), backup, force=False)
    with Website(data, device()) as site:
        assert Image.open(BytesIO(site.api("entries/1/photos/1").data)).size == (40, 30)
        assert "the numbers from 2 on now belong to different entries" in site.api("/history").text


def test_a_fresh_ledger_carries_on_too(tmp_path, backup):
    start_afresh(tmp_path, "ledger", force=True)
    book = book_in(tmp_path)
    assert list(book) == [4, 5]
    assert "had reached entry 3" in book[4]


def test_a_site_that_never_used_the_book_gets_no_entry(tmp_path):
    with Website(tmp_path, device()) as site:
        backup = back_up_at_night(site.until("1m"))
    restore_backup(options_for(tmp_path), backup, force=True)
    assert book_in(tmp_path) == {1: "Next"}


def test_real_writers_get_one_number_each_though_the_timer_is_killed(install, broker):
    site = install(device(), broker=broker).start()
    # Noise cannot be compressed, so each entry crosses the broker in several parts.
    noise = jpeg(Image.frombytes("L", (700, 700), Random(1).randbytes(700 * 700)))
    told = {}

    def write_until_answered(count):
        def attempt():
            form = {"text": f"Entry {count}", "id": count}
            reply = site.api("entries", "POST", data=form, files=[("photo", noise)] * 2)
            return reply.ok and reply.json()["number"]

        told[f"Entry {count}"] = eventually(attempt, 60)

    with ThreadPoolExecutor(4) as writers:
        results = writers.map(write_until_answered, range(12))
        eventually(lambda: len(told) >= 4)
        site.kill("timer")
        site.start("timer", wait=False)
        list(results)
    assert sorted(told.values()) == list(range(1, 13))
    assert {entry["text"]: entry["number"] for entry in site.items("entries")} == told
