"""Durations, in whole milliseconds so that sums and comparisons are exact."""

import re

from watchclock_shared.errors import BadValue

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
FOREVER = 2**62
_LONGEST = 3650 * DAY
_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}
_PART = r"(\d{1,9}(?:\.\d{1,3})?) *(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) *"


def parse_duration(text: str) -> int:
    spelled = text.strip().lower()
    if not re.fullmatch(f"(?:{_PART})+", spelled):
        raise BadValue('is not a duration; write it like "90s", "10m", "1h30m" or "2d"', text)
    total = sum(round(float(count) * _UNITS[unit[0]]) for count, unit in re.findall(_PART, spelled))
    if total > _LONGEST:
        raise BadValue("is too long; the most is 3650d", text)
    return total


def spell_duration(duration: int) -> str:
    """Spells a duration as the site file has it: `1h30m`."""
    spelled = ""
    for unit, size in _UNITS.items():
        count, duration = divmod(duration, size)
        if count:
            spelled += f"{count}{unit}"
    return spelled or "0s"
