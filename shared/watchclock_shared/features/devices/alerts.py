"""What the alerts for devices' faults know and say."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import Labels, later, say, say_counted
from watchclock_shared.text.sentence import commas, semicolons, with_stop
from watchclock_shared.text.times import say_duration, say_time
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import Format, LinkTrouble

_LINK_TROUBLES: Labels[LinkTrouble] = Labels(
    {
        "unreachable": later("its MQTT broker cannot be reached, so check the broker and the network"),
        "wrong_login": later(
            "its MQTT broker refused the login, so check the user name and password in Setup"
        ),
        "not_allowed": later(
            "its MQTT broker does not let this login read its topic, so check its access list"
        ),
        "offline": later("it has told its MQTT broker that it is offline, so check that it is running"),
    }
)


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
        heard = say_last_heard(self.last_heard_at, zone, now)
        blind = self._what_is_unseen()
        if self.source:
            clauses = (
                commas(say("It is reported offline"), blind),
                say("check its battery or power, and that it is in range"),
            )
            return Words(
                say("Device offline: {device}", device=self.device_name), with_stop(semicolons(*clauses))
            )
        if self.trouble:
            advice = _LINK_TROUBLES[self.trouble]
        elif self.token_changed:
            advice = say("its token was changed, so give it the new one and have it send something")
        elif self.checkpoints and not self.supervised:
            blind = say("so either it or the guards have stopped")
            advice = say("check on the guards, and its power and cable")
        else:
            advice = say("check its power and cable")
        title = say("Device silent: {device}", device=self.device_name)
        return Words(title, with_stop(semicolons(commas(heard, blind), advice)), self.last_heard_at)

    def _what_is_unseen(self) -> str | None:
        if not self.checkpoints:
            return None
        if self.checkpoint_name:
            return say("so we cannot see {place}", place=self.checkpoint_name)
        return say_counted(
            "so we cannot see its {count} checkpoint",
            "so we cannot see its {count} checkpoints",
            self.checkpoints,
        )


def say_last_heard(at: int | None, zone: tzinfo, now: int) -> str:
    return say("Nothing heard since {time}", time=say_time(at, zone, now)) if at else say("Never heard from")


@dataclass(frozen=True, slots=True, kw_only=True)
class DeviceClockWrong(Facts):
    """A device's clock is wrong. A positive offset means that it is ahead."""

    device_name: str
    offset_seconds: int
    type: Literal["device_clock_wrong"] = "device_clock_wrong"

    def words(self, zone: tzinfo, now: int) -> Words:
        amount = say_duration(abs(self.offset_seconds) * SECOND)
        how = say("It is {duration} ahead", duration=amount)
        if self.offset_seconds <= 0:
            how = say("It is {duration} behind", duration=amount)
        return Words(
            say("Device clock is wrong: {device}", device=self.device_name),
            with_stop(
                commas(how, say("so its check-ins are dated by arrival until its time and zone are set"))
            ),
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
            say("Device cannot be understood: {device}", device=self.device_name),
            say(
                "A request was refused, or is not {format} ({cause}); the Setup page shows it.",
                format=self.format,
                cause=cause,
            ),
        )
