"""Who was on duty for a lapse or a round, and the reasons that guards gave, in words."""

from datetime import tzinfo

from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import GuardReason, Lapse

from .words import isolated, when

Judged = Lapse | Round | GridRound


def on_duty(judged: Judged) -> list[str]:
    """One sentence, or none. It says who was signed on, and not who made or missed a visit."""
    return [f"On duty: {', '.join(map(isolated, judged.on_duty))}."] if judged.on_duty else []


def reasons(judged: Judged, zone: tzinfo) -> list[str]:
    return [say_reason(each, zone) for each in judged.reasons]


def say_reason(given: GuardReason, zone: tzinfo) -> str:
    return f"Reason given by {isolated(given.author)} on {when(given.at, zone)}: “{isolated(given.reason)}”."
