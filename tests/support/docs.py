"""Reads the manual's examples."""

import re

from tests.support.mosquitto import PROJECT


def toml_blocks(name):
    return re.findall(r"```toml\n(.*?)```", (PROJECT / "docs" / name).read_text(), re.DOTALL)
