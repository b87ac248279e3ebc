"""Who was on duty for a lapse or a round, and the reasons that guards gave, in words."""

from datetime import tzinfo

from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.round_report import GridRound
from watchclock_shared.messages.rounds import Round

from .words import isolated, when

Judged = Lapse | Round | GridRound


def on_duty(judged: Judged) -> list[str]:
    """One sentence, or none. It says who was signed on, and not who made or missed a visit."""
    return [f"On duty: {', '.join(map(isolated, judged.on_duty))}."] if judged.on_duty else []


def reasons(judged: Judged, zone: tzinfo) -> list[str]:
    return [
        f"Reason given by {isolated(each.author)} on {when(each.at, zone)}: “{isolated(each.reason)}”."
        for each in judged.reasons
    ]
