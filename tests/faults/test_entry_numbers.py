"""Entries are numbered without gaps or repeats, whatever crashes and whatever is sent twice."""

from base64 import b64encode

import pytest

from tests.support.sites import device
from tests.support.world import Faults
from watchclock_shared.features.book.messages import AskEntries, AskEntryPhoto, AskEntryWritten, WriteEntry
from watchclock_timer.restoring import highest_number_used


def photo_for(key):
    return b64encode(key.encode()).decode()


def send(site, key):
    """As a new request, in the way that a phone tries again."""
    rpc = site.processes["web"].host.rpc
    command = WriteEntry(
        id=rpc.new_id(), author="Aisha", role="guard", key=key, text=key, photos=[photo_for(key)]
    )
    return rpc.ask("timer", command)


@pytest.mark.parametrize("seed", range(3))
def test_writers_who_try_until_answered_get_one_number_each(world, seed):
    site = world(device(), seed=seed)
    crashed = []
    site.after_crash = lambda process: crashed.append(process.name)
    keys = [f"entry {count}" for count in range(40)]
    waiting = list(keys)
    numbers_told = {}
    while waiting:
        site.faults = Faults(drop=0.1, duplicate=0.2, delay=0.2, crash=0.02)
        replies = {key: send(site, key) for key in waiting[:4]}
        site.run(200)
        site.faults = Faults()
        site.power_on()
        site.run("1s")
        for key, reply in replies.items():
            if reply.done():
                waiting.remove(key)
                numbers_told[key] = site.ask(AskEntryWritten(key)).number
    book = site.run("10s").everything(AskEntries())
    assert "timer" in crashed
    assert [entry.number for entry in book] == list(range(1, 41))
    assert {entry.text: entry.number for entry in book} == numbers_told
    assert all(site.ask(AskEntryPhoto(entry.number, 1)) == photo_for(entry.text) for entry in book)
    assert highest_number_used(site.folder) == 40
