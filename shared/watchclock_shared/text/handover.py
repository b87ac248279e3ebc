"""A handover in one line, as History keeps it."""

from ..messages.handover import Handover


def summarise(handover: Handover) -> str:
    counts = [
        (handover.standing.count, "standing alert", "standing alerts"),
        (len(handover.cleared.shown), "alert that cleared unseen", "alerts that cleared unseen"),
        (handover.rounds.count, "round missed or in doubt", "rounds missed or in doubt"),
        (handover.lapses.count, "lapse", "lapses"),
        (handover.mutes.count, "mute", "mutes"),
        (handover.silent.count, "silent device", "silent devices"),
        (handover.entries.count, "open incident", "open incidents"),
        (handover.notes.count, "note", "notes"),
    ]
    said = [f"{count:,} {one if count == 1 else several}" for count, one, several in counts if count]
    return ", ".join(said) or "Nothing to hand over"
