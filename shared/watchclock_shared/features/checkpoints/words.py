"""What a visit is called, by how it was made."""

from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import How, VisitProof

SENT_LATE_AFTER = 2 * MINUTE
"""What arrives later than this shows both of its times, wherever it appears."""
VISIT_WORDS: dict[How, str] = {
    "device": "check-in",
    "tag": "scan",
    "phone": "“I'm OK”",
    "action": "sign of life",
}
PROOF_WORDS: dict[VisitProof | None, str] = {"photo": "with a photograph", "link": "by a link"}
"""For a scan. Other visits need no such words."""
TIME_UNCERTAIN = "Its time is uncertain, since the phone's clocks disagreed."


def was_sent_late(at: int, received_at: int | None) -> bool:
    return received_at is not None and received_at - at > SENT_LATE_AFTER


def say_sender(name: str) -> str:
    return f"sent from a phone signed in as {name}"
