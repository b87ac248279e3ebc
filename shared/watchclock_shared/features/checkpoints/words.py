"""What a visit is called, by how it was made."""

from watchclock_shared.text.language import Labels, later, say
from watchclock_shared.text.names import isolated
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import How, VisitProof

SENT_LATE_AFTER = 2 * MINUTE
"""What arrives later than this shows both of its times, wherever it appears."""
VISIT_WORDS: Labels[How] = Labels(
    {
        "device": later("check-in"),
        "tag": later("scan"),
        "phone": later("“I'm OK”"),
        "action": later("sign of life"),
    }
)
PROOF_WORDS: Labels[VisitProof | None] = Labels(
    {"photo": later("with a photograph"), "link": later("by a link")}
)
"""For a scan. Other visits need no such words."""
TIME_UNCERTAIN = later("Its time is uncertain, since the phone's clocks disagreed.")


def was_sent_late(at: int, received_at: int | None) -> bool:
    return received_at is not None and received_at - at > SENT_LATE_AFTER


def say_sender(name: str) -> str:
    return say("sent from a phone signed in as {name}", name=name)


def say_it_was_sent(name: str) -> str:
    return say("It was sent from a phone signed in as {name}.", name=isolated(name))
