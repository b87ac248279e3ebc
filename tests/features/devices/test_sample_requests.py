import gzip
import zlib
from dataclasses import replace

import pytest

from tests.support.parsing import INDEX, JPEG, SAMPLES, SCENE, heard, sample
from tests.support.sites import device
from watchclock_ingest.features.devices.formats import FORMATS
from watchclock_shared.time.instants import rfc3339

each_sample = pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry["name"])


@each_sample
def test_a_sample_gives_the_listed_events(entry):
    sightings = FORMATS[entry["format"]].read(sample(entry)).sightings
    assert [
        {"source": s.source, "kind": s.kind, "active": s.active, "time": s.time and rfc3339(s.time)}
        for s in sightings
    ] == entry["events"]
    if "picture_file" in entry:
        wanted = [(SAMPLES / entry["picture_file"]).read_bytes()]
    else:
        wanted = [JPEG, SCENE] if entry["picture"] else [None]
    assert all(seen.picture in wanted for seen in sightings)


@pytest.mark.parametrize("entry", [entry for entry in INDEX if "alerts" in entry], ids=lambda e: e["name"])
def test_a_sample_raises_the_listed_alerts(story, entry):
    night = story(device())
    night.send(heard(FORMATS[entry["format"]].read(sample(entry)))).until("1m")
    assert [alert.rule for alert in night.alerts()] == ["event"] * entry["alerts"]


@each_sample
@pytest.mark.parametrize("content_type", ["", "application/json", "multipart/form-data; boundary=wrong"])
def test_the_content_type_is_only_a_hint(entry, content_type):
    read, sent = FORMATS[entry["format"]].read, sample(entry)
    assert read(replace(sent, content_type=content_type)) == read(sent)


@pytest.mark.parametrize(
    "entry", [entry for entry in INDEX if not str(entry["body"]).endswith(".zlib")], ids=lambda e: e["name"]
)
@pytest.mark.parametrize("compress", [zlib.compress, gzip.compress, lambda b: zlib.compress(b, wbits=-15)])
def test_any_body_may_be_compressed(entry, compress):
    read, sent = FORMATS[entry["format"]].read, sample(entry)
    assert read(replace(sent, body=compress(sent.body))) == read(sent)


@pytest.mark.parametrize("entry", [entry for entry in INDEX if entry["fixed_path"]], ids=lambda e: e["name"])
def test_a_fixed_path_belongs_to_one_format(entry):
    owners = [name for name, known in FORMATS.items() if entry["fixed_path"].startswith(known.fixed_paths)]
    assert owners == [entry["format"]]
