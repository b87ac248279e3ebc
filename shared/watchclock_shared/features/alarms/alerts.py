"""What the alert for a device's own event knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import Labels, later, say
from watchclock_shared.text.sentence import commas, headed
from watchclock_shared.text.times import say_when

_KINDS = Labels(
    {
        "fall": later("Person has fallen"),
        "fire": later("Fire or smoke"),
        "panic": later("Panic alarm"),
        "line_crossing": later("Line crossed"),
        "parking": later("Vehicle parked"),
        "tamper": later("Camera tampered with"),
        "video_loss": later("Camera has no picture"),
        "intrusion": later("Intrusion"),
        "loitering": later("Loitering"),
        "input": later("Input"),
        "person": later("Person"),
        "access": later("Access"),
        "vehicle": later("Vehicle"),
        "motion": later("Motion"),
    }
)


def say_kind(kind: str) -> str:
    """What a kind of event is called. One that is not ours keeps the name that its device gave it."""
    return _KINDS.get(kind) or kind.replace("_", " ").capitalize()


def _place(device_name: str, source: str) -> str:
    """A source that is only a number means nothing without its device's name."""
    if source == "main":
        return device_name
    is_a_name = any(map(str.isalpha, source)) and not source.startswith(("input:", "channel:", "door:"))
    if is_a_name:
        return source
    if ":" in source:
        return commas(device_name, source.replace(":", " "))
    return say("{device}, source {number}", device=device_name, number=source)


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
        place = self.checkpoint_name or _place(self.device_name, self.source)
        detail = say(
            "Reported {when} by {device}.", when=say_when(self.at, zone, now), device=self.device_name
        )
        return Words(headed(self.title or say_kind(self.kind), place), detail, self.at)
