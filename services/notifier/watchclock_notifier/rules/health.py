"""Whether a target works, and whether the whole chain does, from a device to a phone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from watchclock_shared.messages.status import FRESH, Beat, TargetStatus


def push_problem(targets: Sequence[TargetStatus], stuck: Sequence[str]) -> str | None:
    """Why pushes are not moving, if they are not. `stuck` has the targets that a fault of ours holds up."""
    if stuck:
        return f"pushes to {', '.join(stuck)} are stuck"
    if targets and all(target.error is not None for target in targets):
        return "every target is failing"
    return None


def chain_works(fresh_beat: Beat | None, pushes_move: bool, can_store: bool) -> bool:
    """Whether an alarm would get from a device to a phone.

    `fresh_beat` is the timer's latest, or None if it has sent none lately.
    """
    if fresh_beat is None or fresh_beat.problem:
        return False
    # The timer judges only as far as ingest has listened, so this is how a dead ingest shows.
    if fresh_beat.now - (fresh_beat.judged_until or 0) >= FRESH:
        return False
    return pushes_move and can_store


@dataclass(frozen=True, slots=True)
class Proof:
    delivered_at: int | None = None  # the latest of any sort that arrived
    error: str | None = None  # of a test or a prompt that has failed since then
    failed_at: int | None = None


def after_delivery(now: int) -> Proof:
    return Proof(delivered_at=now)


def after_failed_extra(proof: Proof, error: str, started_at: int, now: int) -> Proof:
    if proof.delivered_at is not None and proof.delivered_at > started_at:
        return proof  # something arrived while this one hung, and that is the later news
    return replace(proof, error=error, failed_at=proof.failed_at or now)
