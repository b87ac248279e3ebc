"""A test button's empty request is a sign of life, whatever the format."""

import gzip

import pytest

from tests.support.parsing import JPEG, events, read, refusal
from watchclock_ingest.reading.model import Reading
from watchclock_shared.features.devices.site import Mapping
from watchclock_shared.features.devices.vendor_kinds import NAMES


@pytest.mark.parametrize("name", ["native", "mapped", *NAMES])
@pytest.mark.parametrize("body", ["", "\r\n", "{}", "[]", "Test\n", gzip.compress(b"", mtime=0)])
def test_a_bare_request_is_a_sign_of_life(name, body):
    assert read(name, body, mapping=Mapping(kind="type")) == Reading()


@pytest.mark.parametrize("sent", [{"query": "sorce=gate"}, {"query": "kind=fall"}, {"body": JPEG}])
def test_a_request_that_tried_to_say_something_is_still_refused(sent):
    assert '"source"' in str(refusal("native", **sent))


@pytest.mark.parametrize("name", ["native", "mapped"])
def test_an_empty_object_can_still_be_a_press(name):
    pressed = events(name, "{}", query="source=gate", mapping=Mapping(kind="'input'"))
    assert pressed == [("gate", "input", True)]
