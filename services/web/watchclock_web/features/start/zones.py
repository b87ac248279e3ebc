"""The time zones to choose from, with the other names by which a browser may know each."""

from collections import defaultdict
from functools import cache
from importlib.resources import files


@cache
def zone_choices() -> dict[str, list[str]]:
    """By today's name. Browsers still say Asia/Calcutta for Asia/Kolkata, and Europe/Kiev for Europe/Kyiv."""
    names = {"UTC", *(row[2] for row in _rows("zone.tab"))}
    other_names = defaultdict(list)
    for kind, *fields in _rows("tzdata.zi"):
        if kind == "L" and fields[1] not in names:
            zone, link = fields
            other_names["UTC" if zone == "Etc/UTC" else zone].append(link)
    other_names["UTC"].append("Etc/UTC")
    return {name: other_names[name] for name in sorted(names)}


def _rows(file: str) -> list[list[str]]:
    lines = files("tzdata").joinpath("zoneinfo", file).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]
