"""What pushes and tests have shown of one url, since this start."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Proof:
    delivered_at: int | None = None  # the latest push or test that arrived
    test_error: str | None = None  # of a test that has failed since then
    test_failed_at: int | None = None


def after_delivery(now: int) -> Proof:
    return Proof(delivered_at=now)


def after_failed_test(proof: Proof, error: str, started_at: int, now: int) -> Proof:
    if proof.delivered_at is not None and proof.delivered_at > started_at:
        return proof  # something arrived while this test hung, and that is the later news
    return replace(proof, test_error=error, test_failed_at=proof.test_failed_at or now)
