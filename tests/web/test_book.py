"""The occurrence book, through the API."""

from io import BytesIO

import pytest
from PIL import Image

from tests.support.photos import jpeg
from tests.support.sites import checkpoint, device


@pytest.fixture
def site(website):
    return website(device(), checkpoint())


def write(site, text="Gate broken", role="guard", **fields):
    return site.api("entries", "POST", role, json={"text": text} | fields)


def upload(site, *photos, **fields):
    files = [(BytesIO(photo), "photo.jpg") for photo in photos]
    return site.api("entries", "POST", "guard", data={"text": "See these", "photo": files} | fields)


def test_an_incident_is_written_released_corrected_and_closed(site):
    first = write(site, category="Incident").json
    assert first["number"] == 1
    assert first["open"]
    assert site.api("entries/1/release", "POST", "supervisor").json["released"]
    assert write(site, "It was the side gate", corrects=1).json["category"] == "incident"
    assert [each["number"] for each in site.items("entries", open="true")] == [1]
    assert [each["corrected_by"] for each in site.items("entries", released="true")] == [[2]]
    assert site.api("entries/1/close", "POST", "guard", json={"note": "Mended"}).json["closed_by"] == "guard"
    assert not site.api("entries/1/release", "DELETE", "supervisor").json["released"]


def test_a_photograph_is_kept_small_upright_and_stripped(site):
    exif = Image.Exif()
    exif[0x0112] = 6  # taken sideways
    exif[0x010F] = "PhoneMaker"
    assert upload(site, jpeg(Image.new("RGB", (4000, 3000)), exif=exif), corrects="").json["photos"] == 1
    kept = site.api("entries/1/photos/1", role="viewer").data
    assert Image.open(BytesIO(kept)).size == (1200, 1600)
    assert b"PhoneMaker" not in kept
