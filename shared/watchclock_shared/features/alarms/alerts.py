"""What the alert for a device's own event knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.times import say_when

_ALARM_TITLES = {
    "fall": "Person has fallen",
    "fire": "Fire or smoke",
    "panic": "Panic alarm",
    "line_crossing": "Line crossed",
    "parking": "Vehicle parked",
    "tamper": "Camera tampered with",
    "video_loss": "Camera has no picture",
}


def _place(device_name: str, source: str) -> str:
    """A source that is only a number means nothing without its device's name."""
    if source == "main":
        return device_name
    is_a_name = any(map(str.isalpha, source)) and not source.startswith(("input:", "channel:", "door:"))
    if is_a_name:
        return source
    numbered = source.replace(":", " ") if ":" in source else f"source {source}"
    return f"{device_name}, {numbered}"


@dataclass(frozen=True, slots=True, kw_only=True)
class AlarmReported(Facts):
    """A device reported an event that is an alarm. `title` is the site file's own, if it gives one."""

    kind: str
    title: str | None = None
    device_name: str
    source: str
    checkpoint_name: str | None = None
    at: Instant
    type: Literal["alarm_reported"] = "alarm_reported"

    def words(self, zone: tzinfo, now: int) -> Words:
        what = self.title or _ALARM_TITLES.get(self.kind) or self.kind.replace("_", " ").capitalize()
        place = self.checkpoint_name or _place(self.device_name, self.source)
        detail = f"Reported {say_when(self.at, zone, now)} by {self.device_name}."
        return Words(f"{what}: {place}", detail, self.at)
