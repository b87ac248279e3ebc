import json
import zlib

import pytest

from tests.support.parsing import INDEX, JPEG, JPEG_64, multipart, request, sample
from watchclock_ingest.reading.excerpt import excerpt

TOKEN = "q7m2x9c4v8b1n5k3"
SECRETS = [
    "password=hunter2",
    "Api-Key=a%26hunter2",
    "user[pwd]=a b;hunter2",
    "url=rtsp%3A%2F%2Fadmin%3Ahunter2%40cam",
    "json=%7B%22token%22%3A%22hunter2%22%7D",
    '{"accessToken": "a\\"hunter2"}',
    '{"secret" :\n hunter2}',
    '{"credentials": {"a": {"b": "}"}, "c": "hunter2"}}',
    json.dumps({"inner": json.dumps({"password": "a,hunter2"})}),
    '{"Media": {"MediaUrl": "rtsp://192.0.2.42/hunter2"}}',
    '{"stream": "rtsp:\\/\\/admin:p@/hunter2@192.0.2.42\\/1"}',
    "<a><h:Password type='x'><![CDATA[</b>hunter2]]></h:Password></a>",
    '<a authKey="a&amp;hunter2"/>',
    multipart(("password", "a\r\nhunter2")).decode(),
]


@pytest.mark.parametrize("body", SECRETS)
def test_a_secret_is_hidden_wherever_the_body_ends(body):
    assert "[hidden]" in excerpt(request(body), [])
    for end in range(len(body) + 1):
        assert "hunt" not in excerpt(request(body[:end]), [])


@pytest.mark.parametrize(
    "encode", [lambda text: zlib.compress(text.encode()), lambda text: text.encode("utf-16")]
)
def test_a_secret_is_hidden_in_any_encoding(encode):
    assert excerpt(request(encode('{"pwd": "hunter2", "a": 1}')), []) == '{"pwd": [hidden], "a": 1}'


def test_tokens_are_hidden_even_when_escaped_or_cut():
    sent = request(f"a {TOKEN} b {TOKEN[:9]}", query=f"source=gate&t=%71{TOKEN[1:]}&pass=x&id=1")
    assert excerpt(sent, ["", TOKEN]) == "?source=gate&t=[hidden]&pass=[hidden]&id=1\na [hidden] b [hidden]"


def test_fields_behind_a_picture_are_shown():
    assert (
        excerpt(request({"a": JPEG_64 * 2000, "key": "person"}), []) == '{"a": "[base64]", "key": "person"}'
    )
    shown = excerpt(request(multipart(("file", JPEG), ("source", "gate"))), [])
    assert "\n\n[binary]\n--cut" in shown
    assert "\n\ngate\n" in shown


def test_an_excerpt_is_short():
    shown = excerpt(request("word " * 100_000, query="a=b&" * 1000), [])
    assert len(shown) == 1500
    assert "word" in shown


def test_a_compression_bomb_is_named():
    assert excerpt(request(zlib.compress(bytes(17 * 2**20))), []) == "[over 16 MiB]"


@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry["name"])
def test_a_sample_shows_no_picture_and_loses_nothing_else(entry):
    shown = excerpt(sample(entry), [TOKEN])
    assert shown.replace("\n", "").replace("\t", "").isprintable()
    assert "JFIF" not in shown
    assert JPEG_64[:20] not in shown
    assert shown.count("[hidden]") == (entry["name"] == "aibox-fall")
