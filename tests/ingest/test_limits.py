import os

import pytest

from tests.support.sites import HEADER, site
from watchclock_ingest.admission import RateLimit
from watchclock_ingest.pictures import PictureStore
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.messages import PicturesInUse
from watchclock_shared.time.durations import DAY, HOUR, MINUTE

SETTINGS = site(header=HEADER + "picture_megabytes = 1\n").settings


def picture(number):
    return b"\xff\xd8\xff" + bytes([number]) * 299_997


def test_sixty_thousand_requests_a_minute_for_each_token():
    limit = RateLimit()
    for _ in range(60_000):
        limit.admit("box", 0)
    with pytest.raises(Refusal) as refused:
        limit.admit("box", MINUTE - 1)
    assert refused.value.status == 429
    limit.admit("other", 0)
    limit.admit("box", MINUTE)


@pytest.fixture
def full_store(tmp_path):
    store = PictureStore(tmp_path, now=lambda: 3 * HOUR)
    names = [store.save(picture(number), SETTINGS) for number in range(3)]
    for hour, name in enumerate(names):
        os.utime(tmp_path / "pictures" / name, (hour * 3600, hour * 3600))
    return store, names, lambda: {path.name for path in (tmp_path / "pictures").iterdir()}


def test_a_picture_is_stored_once_and_a_full_store_takes_no_more(full_store):
    store, names, kept = full_store
    assert store.save(picture(0), SETTINGS) == names[0]
    assert store.save(picture(9), SETTINGS) is None
    assert store.save(b"<svg/>", SETTINGS) is None
    assert kept() == set(names)


def test_the_oldest_goes_first_unless_its_alert_stands(full_store):
    store, names, kept = full_store
    store.prune(PicturesInUse([names[0]], expired_before=0), SETTINGS)
    assert kept() == {names[0], names[2]}
    assert store.save(picture(9), SETTINGS)


def test_old_pictures_go(full_store):
    store, names, kept = full_store
    store.prune(PicturesInUse([names[1]], expired_before=DAY), SETTINGS)
    assert kept() == {names[1]}


def test_a_picture_dated_by_a_clock_that_was_ahead_is_kept_and_dated_anew(tmp_path):
    store = PictureStore(tmp_path, now=lambda: DAY)
    path = tmp_path / "pictures" / store.save(picture(1), SETTINGS)
    os.utime(path, (10**9, 10**9))
    store.prune(PicturesInUse([], expired_before=HOUR), SETTINGS)
    assert path.stat().st_mtime * 1000 == DAY
