"""Which lapses and rounds a guard's reason belongs to."""

from collections.abc import Iterable
from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import GuardReason
from watchclock_shared.messages.question import Command
from watchclock_shared.text.language import later
from watchclock_shared.time.spans import Span


@dataclass(frozen=True, slots=True)
class Subject:
    """What a reason explains. It is a time and not a lapse's id, since late evidence replaces lapses."""

    about: str  # a checkpoint's id, or a round's
    span: Span


@dataclass(frozen=True, slots=True)
class StoredReason:
    subject: Subject
    reason: GuardReason


def overdue_subject(checkpoint: str, overdue: list[Span], now: int) -> Subject:
    """What a reason for lapses explains: only the time so far, since nobody can explain the future."""
    start = min(start for start, _ in overdue)
    end = max(end for _, end in overdue)
    return Subject(checkpoint, (start, min(end, now)))


def round_subject(round: Round) -> Subject:
    return Subject(round.id, (round.opens_at, round.due_at))


def reasons_during(stored: Iterable[StoredReason], span: Span) -> list[GuardReason]:
    """The reasons that overlap a span. So each part of a lapse that a late visit splits keeps them."""
    start, end = span
    return [each.reason for each in stored if each.subject.span[0] < end and start < each.subject.span[1]]


def is_said_already(earlier: Iterable[GuardReason], command: Command, text: str) -> bool:
    """Whether this person gave those words before, as by a double tap or with an acknowledgement."""
    said = (command.author_id, command.author, text)
    return any((each.author_id, each.author, each.reason) == said for each in earlier)


def check_needs_a_reason(round: Round) -> None:
    """One that is still open may have a reason, since a guard often knows that he will not make it."""
    if round.verdict == "done" and not round.flags:
        raise Refusal(later("That round was done, so it needs no reason"), 409)
