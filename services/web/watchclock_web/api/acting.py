"""Endpoints that change something. A 200 means that the timer has committed it."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, WithJsonSchema, model_validator

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import (
    Acknowledge,
    AcknowledgeAll,
    AddNote,
    Remind,
    SendTestPush,
)
from watchclock_shared.features.checkpoints.messages import MuteFor, TakeBreak, Unmute
from watchclock_shared.features.engine.messages import SettleClock
from watchclock_shared.messages.question import Done, Question
from watchclock_shared.time.durations import DAY, MINUTE, SECOND, parse_duration, spell_duration
from watchclock_web.access.callers import caller
from watchclock_web.commands import send_command, signed_by_caller
from watchclock_web.context import ask

from .endpoints import endpoint

Words = Annotated[str, Field(min_length=1, max_length=1000)]
OptionalWords = Annotated[str | None, Field(max_length=1000)]


def _duration(shortest: int, longest: int) -> PlainValidator:
    def read(value: object) -> int:
        duration = parse_duration(str(value))
        if not shortest <= duration <= longest:
            raise ValueError(f"must be from {spell_duration(shortest)} to {spell_duration(longest)}")
        return duration

    return PlainValidator(read)


_DURATION_SCHEMA = WithJsonSchema({"type": "string", "examples": ["90s", "10m", "1h30m", "2d"]})


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class AckBody(Body):
    note: OptionalWords = None


class BulkAckBody(AckBody):
    ids: list[str] | None = Field(None, max_length=1000)
    up_to: str | None = Field(None, description="Instead of ids: all that stand, up to this one.")

    @model_validator(mode="after")
    def _ids_or_up_to(self) -> Self:
        if (self.ids is None) == (self.up_to is None):
            raise ValueError('give either "ids" or "up_to"')
        return self


class NoteBody(Body):
    note: Words


class ReminderBody(Body):
    every: Annotated[int, _duration(MINUTE, 30 * DAY), _DURATION_SCHEMA]


class ReasonBody(Body):
    reason: Words


class MuteBody(ReasonBody):
    duration: Annotated[int, _duration(SECOND, 366 * DAY), _DURATION_SCHEMA] = Field(alias="for")


class ClockBody(Body):
    redate: bool = Field(description="True if the computer's clock is right now, and was wrong before.")


@dataclass
class Confirmed:
    ok: bool = True


def confirm(command: Question[Done]) -> Confirmed:
    send_command(command)
    return Confirmed()


@endpoint("POST", "/alerts/<alert>/ack", "guard")
def acknowledge(alert: str, body: AckBody) -> Confirmed:
    """Acknowledge an alert."""
    return confirm(Acknowledge([alert], body.note or None, **signed_by_caller(urgent=True)))


@endpoint("POST", "/alerts/ack", "guard")
def acknowledge_many(body: BulkAckBody) -> Confirmed:
    """Acknowledge several alerts."""
    if body.up_to is not None:
        return confirm(AcknowledgeAll(body.up_to, body.note or None, **signed_by_caller(urgent=True)))
    return confirm(Acknowledge(body.ids or [], body.note or None, **signed_by_caller(urgent=True)))


@endpoint("POST", "/alerts/<alert>/notes", "guard")
def add_note(alert: str, body: NoteBody) -> Confirmed:
    """Add a note to an alert."""
    return confirm(AddNote(alert, body.note, **signed_by_caller()))


@endpoint("POST", "/alerts/<alert>/reminder", "guard")
def remind(alert: str, body: ReminderBody) -> Confirmed:
    """Keep pushing this alert until it ends or is next acknowledged. 409 if no target would be told."""
    return confirm(Remind(alert, body.every, **signed_by_caller()))


@endpoint("DELETE", "/alerts/<alert>/reminder", "guard")
def stop_reminding(alert: str) -> Confirmed:
    """Stop those reminders."""
    return confirm(Remind(alert, None, **signed_by_caller()))


@endpoint("POST", "/checkpoints/<checkpoint>/mute", "supervisor")
def mute(checkpoint: str, body: MuteBody) -> Confirmed:
    """Mute a checkpoint from now. This replaces a mute that is in force."""
    return confirm(MuteFor(checkpoint, body.duration, body.reason, **signed_by_caller()))


@endpoint("DELETE", "/checkpoints/<checkpoint>/mute", "supervisor")
def unmute(checkpoint: str) -> Confirmed:
    """End its mute."""
    return confirm(Unmute(checkpoint, **signed_by_caller()))


@endpoint("POST", "/checkpoints/<checkpoint>/break", "guard")
def take_break(checkpoint: str) -> Confirmed:
    """Start a break at a post that allows one."""
    return confirm(TakeBreak(checkpoint, **signed_by_caller()))


@endpoint("DELETE", "/checkpoints/<checkpoint>/break", "guard")
def end_break(checkpoint: str) -> Confirmed:
    """End a break early. One that is ended within 2 seconds was a slip, and is not used up."""
    return confirm(Unmute(checkpoint, **signed_by_caller()))


@endpoint("POST", "/clock", "admin")
def settle_clock(body: ClockBody) -> Confirmed:
    """Say which time was right, after the computer's clock has jumped. 409 if nothing is in question."""
    return confirm(SettleClock(body.redate, **signed_by_caller()))


@endpoint("POST", "/targets/<target>/test", "supervisor")
def test_push(target: str) -> Confirmed:
    """Send a test push, and wait for the target's answer. 502 if it fails."""
    result = ask(SendTestPush(target, caller().name), "notifier", seconds=45)
    if result.error:
        raise Refusal(f"The test push failed: {result.error}", 502)
    return Confirmed()
