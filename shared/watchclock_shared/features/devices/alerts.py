"""What the alerts for devices' faults know and say."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.times import say_duration, say_time
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import Format, LinkTrouble

_LINK_TROUBLES: dict[LinkTrouble, str] = {
    "unreachable": "its MQTT broker cannot be reached, so check the broker and the network",
    "wrong_login": "its MQTT broker refused the login, so check the user name and password in Setup",
    "not_allowed": "its MQTT broker does not let this login read its topic, so check its access list",
    "offline": "it has told its MQTT broker that it is offline, so check that it is running",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class DeviceSilent(Facts):
    """A device has stopped giving signs of life. `checkpoint_name` is there if it has just one."""

    device_name: str
    last_heard_at: Instant | None = None
    checkpoints: int
    checkpoint_name: str | None = None
    supervised: bool = True
    token_changed: bool = False  # it has sent nothing with the token that the site file now has
    trouble: LinkTrouble | None = None  # for one that is heard over MQTT
    source: str | None = None  # if only this one of its sources is offline
    type: Literal["device_silent"] = "device_silent"

    def words(self, zone: tzinfo, now: int) -> Words:
        heard = "Never heard from"
        if self.last_heard_at:
            heard = f"Nothing heard since {say_time(self.last_heard_at, zone, now)}"
        unseen = self.checkpoint_name or f"its {self.checkpoints} checkpoints"
        blind = f", so we cannot see {unseen}" if self.checkpoints else ""
        if self.source:
            detail = f"It is reported offline{blind}; check its battery or power, and that it is in range."
            return Words(f"Device offline: {self.device_name}", detail)
        if self.trouble:
            detail = f"{heard}{blind}; {_LINK_TROUBLES[self.trouble]}."
        elif self.token_changed:
            detail = (
                f"{heard}{blind}; its token was changed, so give it the new one and have it send something."
            )
        elif self.checkpoints and not self.supervised:
            either = "so either it or the guards have stopped"
            detail = f"{heard}, {either}; check on the guards, and its power and cable."
        else:
            detail = f"{heard}{blind}; check its power and cable."
        return Words(f"Device silent: {self.device_name}", detail, self.last_heard_at)


@dataclass(frozen=True, slots=True, kw_only=True)
class DeviceClockWrong(Facts):
    """A device's clock is wrong. A positive offset means that it is ahead."""

    device_name: str
    offset_seconds: int
    type: Literal["device_clock_wrong"] = "device_clock_wrong"

    def words(self, zone: tzinfo, now: int) -> Words:
        amount = say_duration(abs(self.offset_seconds) * SECOND)
        direction = "ahead" if self.offset_seconds > 0 else "behind"
        return Words(
            f"Device clock is wrong: {self.device_name}",
            f"It is {amount} {direction}, "
            "so its check-ins are dated by arrival until its time and zone are set.",
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class DeviceUnreadable(Facts):
    """A device's request could not be read. `cause` is what the device was told."""

    device_name: str
    format: Format
    cause: str
    type: Literal["device_unreadable"] = "device_unreadable"

    def words(self, zone: tzinfo, now: int) -> Words:
        cause = self.cause.rstrip(".")
        return Words(
            f"Device cannot be understood: {self.device_name}",
            f"A request was refused, or is not {self.format} ({cause}); the Setup page shows it.",
        )
