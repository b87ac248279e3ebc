"""Reads the wall."""

import html
import re

from tests.support.sites import checkpoint


def text(reply):
    assert reply.status_code == 200, reply.text
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", reply.text)).split())


def doors(count, **keys):
    for number in range(count):
        level, door = divmod(number, 10)
        name = f"Car park level {level + 1}, stairwell door {door + 1}"
        yield checkpoint(f"door-{number}", name=name, area=f"Block {number // 50}", **keys)
