"""A refused input reads as a sentence for a person, and names its field for a program."""

import pytest

from tests.support.sites import checkpoint, device

MUTE = "checkpoints/east/mute"


@pytest.mark.parametrize(
    ("path", "body", "field", "sentence"),
    [
        (MUTE, {"for": "90", "reason": "x"}, "for", '"90" is not a duration; write it like "90s"'),
        (MUTE, {"for": "400d", "reason": "x"}, "for", "The duration must be from 1s to 366d"),
        (MUTE, {"for": "1h", "reason": " "}, "reason", "The reason is required"),
        (MUTE, {"for": "1h", "reason": "x" * 1001}, "reason", "The reason must be at most 1000 characters"),
        (MUTE, {"for": "1h", "reason": "x", "why": 1}, "why", 'This request has no use for "why"'),
        (MUTE, [1], None, "The body must be a JSON object"),
        ("alerts?limit=many", None, "limit", "The limit must be a whole number"),
        ("lapses?from=Tuesday", None, "from", '"Tuesday" is not a time'),
    ],
)
def test_a_refused_input(website, path, body, field, sentence):
    reply = website(device(), checkpoint()).api(path, "POST" if body else "GET", json=body)
    assert reply.status_code == 400
    assert reply.json["error"].startswith(sentence)
    assert reply.json.get("field") == field
