"""What it means when the computer's clock disagrees with the ledger's time.

While Watchclock runs, its own time goes at real speed. Only across an outage must it take the computer's
word for how much time has passed. So a wrong clock shows as an outage of the wrong length, and a correction
is put right by moving all that has been recorded since that outage.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from watchclock_shared.features.engine.alerts import ClockWrong
from watchclock_shared.messages.records import STEP_BACK, STEP_FORWARD
from watchclock_shared.messages.status import ClockQuestion
from watchclock_shared.time.correction import ClockCorrection, Stamp
from watchclock_shared.time.durations import DAY, MINUTE, SECOND
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.decisions import Open, Resolve

DRIFT = 5 * MINUTE
"""A clock that is out by no more than this has merely drifted. Putting that right needs nobody's word, and
leaves no duty in doubt."""
JUST_STARTED = 15 * MINUTE
"""NTP corrects a clock this soon after a start."""
RECENT = DAY
"""No more than this much history is moved without an admin's word."""
_UNNOTED = 20 * SECOND
"""An outage starts from the last pulse, so it may be this much shorter than the error that it hides."""


@dataclass(frozen=True)
class ClockState:
    """What the ledger knows of the computer's clock. It rests there as JSON."""

    lead: int = 0
    """How far the ledger's time is ahead of the computer's. It is 0 unless that is known to be wrong."""
    guessed_at: Stamp | None = None
    """The end of an outage whose length we had to guess, because the clock was wrong when it ended."""
    # These two rest in the ledger under older names.
    last_correction: Annotated[ClockCorrection | None, Field(alias="last_shift")] = None
    corrected_at: Annotated[Stamp, Field(alias="last_shift_at")] = 0
    question: ClockQuestion | None = None
    answered_yes: bool = False


@dataclass(frozen=True, slots=True)
class Agree:
    """The two are close enough, so the ledger's time goes on from the computer's."""


@dataclass(frozen=True, slots=True)
class Redate:
    """The computer's clock has been put right."""

    correction: ClockCorrection


@dataclass(frozen=True, slots=True)
class Jump:
    """Time has passed that we did not hear."""

    question: ClockQuestion | None


@dataclass(frozen=True, slots=True)
class Hold:
    """The computer's clock is wrong, or may be, so the ledger keeps to its own time."""

    question: ClockQuestion | None


def reading(
    state: ClockState,
    *,
    wall: int,
    now: int,
    outages: Sequence[Span],
    began_at: int,
    earliest: int,
    at_start: bool,
) -> Agree | Redate | Jump | Hold:
    """Decides what it means that the computer's clock says `wall` when the ledger's time is `now`.

    `outages` are ingest's, latest first. `at_start` is true if it has only just found the clock like this.
    """
    if wall < earliest:
        return Hold(question=None)
    ahead = wall - now
    if ahead > 0 and state.guessed_at is not None:
        return Redate(ClockCorrection(state.guessed_at, ahead))
    if ahead > 0 and state.corrected_at == now and _just_started(outages, now):
        # We have just undone a correction, and what is left over is the true length of the last outage.
        return Redate(ClockCorrection(outages[0][1], ahead))
    if -STEP_BACK <= ahead <= STEP_FORWARD:
        return Agree()
    if ahead > 0:
        return _set_forward(state, ahead, now, outages, began_at)
    # The error crept in during the latest outage that is long enough to hold it, or else was always there.
    holder = next((end for start, end in outages if end - start >= -ahead - _UNNOTED), None)
    since = holder or began_at
    # A clock that is behind at a start is usually a flat battery, and one that is set back is usually NTP.
    unquestioned_from = now - (JUST_STARTED if at_start else RECENT)
    if holder and holder >= unquestioned_from:
        return Redate(ClockCorrection(holder, ahead))
    # Not at a start: that reading may itself be the mistake, and only one correction can be undone.
    for start, end in [] if at_start else outages:
        if end >= unquestioned_from and end - start > max(-ahead // 2, _UNNOTED):
            # This outage holds most of the error. The rest is older, and is looked for next.
            return Redate(ClockCorrection(end, start + 1 - end))
    if since >= unquestioned_from:
        return Redate(ClockCorrection(since, ahead))
    if -ahead <= DRIFT:
        # It built up over all that time. A day back, it is out of the way of running countdowns.
        return Redate(ClockCorrection(now - RECENT, ahead))
    return Hold(ClockQuestion(kind="set_back", by=ahead, since=since, at=now))


def _set_forward(
    state: ClockState, ahead: int, now: int, outages: Sequence[Span], began_at: int
) -> Redate | Jump:
    started_at = outages[0][1] if outages else began_at
    just_started = _just_started(outages, now)
    last = state.last_correction
    if last and last.by < 0 and now - state.corrected_at <= RECENT:
        undoes_it = abs(ahead + last.by) <= min(DRIFT, -last.by // 2)
        followed_at_this_start = just_started and state.corrected_at >= started_at
        if undoes_it or followed_at_this_start:
            # The step back that we followed was the mistake.
            return Redate(ClockCorrection(last.since + last.by, min(ahead, -last.by)))
    if just_started:
        return Redate(ClockCorrection(started_at, ahead))
    # A virtual machine that was paused looks just like a slow clock that has been put right.
    question = ClockQuestion(kind="jumped", by=ahead, since=started_at, at=now)
    return Jump(question if ahead > DRIFT else None)


def _just_started(outages: Sequence[Span], now: int) -> bool:
    return bool(outages) and now - outages[0][1] <= JUST_STARTED


def correction_if_confirmed(question: ClockQuestion) -> ClockCorrection:
    """What follows if an admin says that the computer's clock is right now, and was wrong before."""
    if question.kind == "set_back":
        return ClockCorrection(question.since, question.by)
    return ClockCorrection(question.since, question.by, until=question.at)


def question_after(question: ClockQuestion | None, correction: ClockCorrection) -> ClockQuestion | None:
    """What is left to ask an admin, once a step back has undone some or all of the jump in question."""
    if question is None or question.kind != "jumped" or correction.since != question.at + question.by:
        return question
    left = question.by + correction.by
    return replace(question, by=left) if left > DRIFT else None


def open_question(state: ClockState, now: int) -> ClockQuestion | None:
    """A jump that nobody has said anything about for a day stays as it was taken: as time that passed."""
    question = state.question
    if question is None or state.answered_yes:
        return None
    if question.kind == "jumped" and now - (question.at + question.by) > RECENT:
        return None
    return question


def clock_wrong(state: ClockState, now: int) -> Open | Resolve:
    if state.lead == 0:
        return Resolve("corrected")
    facts = ClockWrong(behind_seconds=state.lead // SECOND, may_be_right=state.question is not None)
    return Open(facts, since=now)
