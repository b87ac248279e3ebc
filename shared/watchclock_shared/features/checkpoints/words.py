"""What a visit is called, by how it was made."""

from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import How

SENT_LATE_AFTER = 2 * MINUTE
"""What a phone sends later than this shows both of its times, wherever it appears."""
VISIT_WORDS: dict[How, str] = {
    "device": "check-in",
    "tag": "scan",
    "phone": "“I'm OK”",
    "action": "sign of life",
}


def was_sent_late(how: How | None, at: int, received_at: int | None) -> bool:
    return how in ("tag", "phone") and received_at is not None and received_at - at > SENT_LATE_AFTER


def say_sender(name: str) -> str:
    return f"sent from a phone signed in as {name}"
