"""Which rounds can be excused, and what an excuse makes of a verdict."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import Excuse
from watchclock_timer.engine.clock.rules import DRIFT

from .excuses import first_standing, is_a_double_tap


def with_excuses(round: Round, excuses: list[Excuse]) -> Round:
    """A round that turns out to have been done is done, whatever was said for it."""
    # One from before it fell due was given by a wrong clock, and says nothing of the real round.
    excuses = [each for each in excuses if each.at >= round.due_at - DRIFT]
    excuse = first_standing(excuses)
    verdict = "excused" if excuse and round.first_verdict != "done" else round.first_verdict
    return replace(round, verdict=verdict, excuse=excuse, excuses=excuses)


def is_new_excuse(round: Round, given: Excuse) -> bool:
    if round.verdict is None:
        raise Refusal(
            "That round can still be walked in time; mute its route, or excuse it once it is due", 409
        )
    if round.verdict == "done":
        raise Refusal("That round was done, so it needs no excuse", 409)
    return not is_a_double_tap(given, round.excuses)


def needs_taking_back(round: Round) -> bool:
    """If that has been done already, as by the first tap of two, there is nothing wrong and nothing to do."""
    if round.excuses:
        return round.excuse is not None
    if round.verdict == "excused":
        raise Refusal("That round is excused by a mute, which cannot be taken back", 409)
    raise Refusal("Nobody has excused that round, so there is nothing to take back", 409)
