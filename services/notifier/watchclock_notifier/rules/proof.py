"""What pushes, tests and prompts have shown of one url, since this start."""

from dataclasses import dataclass, replace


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
