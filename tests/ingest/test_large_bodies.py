"""Reading a body must take little more memory than the body itself."""

import base64
import tracemalloc

import pytest

from tests.support.parsing import JPEG, multipart, only


def test_a_picture_in_a_multipart_body_is_copied_only_once():
    picture = JPEG + bytes(range(256)) * 4096
    body = multipart(("source", "gate"), ("file", picture))
    tracemalloc.start()
    try:
        seen = only("native", body)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert seen.picture == picture
    assert peak < 2 * len(body)


@pytest.mark.parametrize("line_break", [b"\r\n", b"\n"])
@pytest.mark.parametrize("closing", [b"--part--", b""])
def test_encoded_parts_are_decoded_however_the_body_ends_its_lines(line_break, closing):
    lines = [
        b"--part",
        b'Content-Disposition: form-data; name="source"',
        b"Content-Transfer-Encoding: quoted-printable",
        b"",
        b"gate=20--part",
        b"--part",
        b"Content-Transfer-Encoding: base64",
        b"",
        base64.b64encode(JPEG),
        closing,
    ]
    seen = only("native", line_break.join(lines))
    assert seen.source == "gate --part"
    assert seen.picture == JPEG
