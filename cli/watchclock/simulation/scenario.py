"""Scenario files: a site, a timeline, and what should come of it."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Rule
from watchclock_shared.features.rounds.messages import Flag, RoundVerdict
from watchclock_shared.site.load import parse_site, read_site_file
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import Duration, Id, Lowered, Table, Text
from watchclock_shared.time.durations import DAY, parse_duration
from watchclock_shared.time.instants import parse_time
from watchclock_shared.vocabulary import Reason, Verdict

LONGEST = 400 * DAY
MOST_HEARTBEATS = 2_000_000


def _offset(value: object) -> int:
    text = str(value).strip()
    return -parse_duration(text[1:]) if text.startswith("-") else parse_duration(text)


def _time_text(value: object) -> str:
    return value.isoformat() if isinstance(value, date | datetime) else str(value)


Offset = Annotated[int, PlainValidator(_offset)]
_FIELDS = {
    "visit": ({"happened"}, set()),
    "heartbeats": ({"every", "until"}, {"every", "until"}),
    "power": ({"until"}, {"until"}),
    "restart": (set(), set()),
    "mute": ({"until"}, {"until"}),
    "mute_route": ({"until"}, {"until"}),
    "sign_on": (set(), set()),
    "sign_off": (set(), set()),
}
"""For each kind of step, the other keys that it allows and those that it needs."""


class Step(Table):
    at: Offset
    visit: Id | None = None
    happened: Offset | None = None
    heartbeats: Id | None = None
    every: Duration | None = None
    power: Annotated[Literal["off"], Lowered] | None = None
    restart: Annotated[Literal["timer"], Lowered] | None = None
    mute: Id | None = None
    mute_route: Id | None = None
    sign_on: Text | None = None
    sign_off: Text | None = None
    until: Offset | None = None

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        kinds = self.model_fields_set & _FIELDS.keys()
        if len(kinds) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(_FIELDS)}")
        (kind,) = kinds
        allowed, needed = _FIELDS[kind]
        if wrong := self.model_fields_set - {"at", kind} - allowed:
            raise ValueError(f"a {kind} step has no {', '.join(sorted(wrong))}; remove it")
        if missing := needed - self.model_fields_set:
            raise ValueError(f"a {kind} step needs {' and '.join(sorted(missing))}")
        if self.at < 0 or (self.until is not None and self.until < self.at):
            raise ValueError("a step cannot come before the start, nor its until before its at")
        return self


class Timeline(Table):
    start: Annotated[str, PlainValidator(_time_text)]
    end: Duration
    steps: tuple[Step, ...] = ()


class ExpectedAlert(Table):
    rule: Annotated[Rule, Lowered]
    subject: str
    opened: Offset
    resolved: Offset | None = None
    reason: Annotated[Reason, Lowered] | None = None


class ExpectedLapse(Table):
    checkpoint: Id
    start: Offset = Field(alias="from")
    to: Offset | None = None
    verdict: Annotated[Verdict, Lowered]


class ExpectedRound(Table):
    route: Id
    due: Offset
    verdict: Annotated[RoundVerdict, Lowered]
    visited: int = Field(ge=0)
    flags: tuple[Annotated[Flag, Lowered], ...] = ()


class Expectation(Table):
    alerts: list[ExpectedAlert] | None = None
    lapses: list[ExpectedLapse] | None = None
    rounds: list[ExpectedRound] | None = None


class Scenario(Site):
    scenario: Timeline
    expect: Expectation | None = None

    @property
    def start(self) -> int:
        return parse_time(self.scenario.start, self.zone, 0)


def load_scenario(path: Path) -> Scenario:
    scenario = parse_site(read_site_file(path), path, Scenario)
    timeline = scenario.scenario
    try:
        _ = scenario.start
    except ValueError as error:
        raise Refusal(f"{path}: [scenario]: start: {error}") from None
    beats = 0
    for number, step in enumerate(timeline.steps, 1):
        known = scenario.device if step.heartbeats else scenario.checkpoint
        name = step.visit or step.mute or step.heartbeats or step.mute_route
        ids = scenario.route if step.mute_route else known
        if name and name not in ids:
            listed = ", ".join(ids) or "none yet"
            raise Refusal(f'{path}: [scenario]: step {number} names "{name}"; use one of: {listed}')
        if step.every and step.until:
            beats += (min(step.until, timeline.end) - step.at) // step.every
    if timeline.end > LONGEST or beats > MOST_HEARTBEATS:
        raise Refusal(
            f"{path}: [scenario]: the most is 400 days and {MOST_HEARTBEATS:,} heartbeats; shorten it"
        )
    return scenario
