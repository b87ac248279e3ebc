"""Which of a lapse's excuses stand, and what that makes its verdict."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.evidence import Excuse, Lapse


@dataclass(frozen=True, slots=True)
class TakingBack:
    """A supervisor ends every excuse that stands for a lapse."""

    author: str
    author_id: str | None
    at: int


def excuses_after(deeds: Iterable[Excuse | TakingBack]) -> list[Excuse]:
    """`deeds` are in the order in which they were done."""
    excuses: list[Excuse] = []
    for deed in deeds:
        if isinstance(deed, Excuse):
            excuses.append(deed)
        else:
            excuses = [_taken_back(each, deed) if _stands(each) else each for each in excuses]
    return excuses


def with_excuses(lapse: Lapse, excuses: list[Excuse]) -> Lapse:
    excuse = first_standing(excuses)
    verdict = "excused" if excuse else lapse.first_verdict
    return replace(lapse, verdict=verdict, excuse=excuse, excuses=excuses)


def first_standing(excuses: list[Excuse]) -> Excuse | None:
    return next(filter(_stands, excuses), None)


def is_new_excuse(lapse: Lapse, given: Excuse) -> bool:
    if lapse.end is None:
        raise Refusal("That lapse is still running; mute the checkpoint, or excuse it once it ends", 409)
    return not is_a_double_tap(given, lapse.excuses)


def is_a_double_tap(given: Excuse, earlier: list[Excuse]) -> bool:
    """The same words from the same person, while they still stand."""
    standing = [(each.author_id, each.author, each.reason) for each in earlier if _stands(each)]
    return (given.author_id, given.author, given.reason) in standing


def needs_taking_back(lapse: Lapse) -> bool:
    """If that has been done already, as by the first tap of two, there is nothing wrong and nothing to do."""
    if lapse.excuses:
        return lapse.excuse is not None
    if lapse.verdict == "excused":
        raise Refusal("That lapse is excused by a mute or a break, which cannot be taken back", 409)
    raise Refusal("Nobody has excused that lapse, so there is nothing to take back", 409)


def _stands(excuse: Excuse) -> bool:
    return excuse.taken_back_at is None


def _taken_back(excuse: Excuse, deed: TakingBack) -> Excuse:
    return replace(excuse, taken_back_at=deed.at, taken_back_by=deed.author, taken_back_by_id=deed.author_id)
