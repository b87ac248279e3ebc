"""Which checkpoint someone means, and what has to do with it."""

from collections.abc import Mapping
from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.vocabulary import fold

from .schedule import Schedule


@dataclass(frozen=True, slots=True)
class Place:
    """A checkpoint, with each device and folded source that it has ever had."""

    checkpoint: str
    sources: frozenset[tuple[str, str]]
    takes_phones: bool  # now, or ever before

    @property
    def devices(self) -> set[str]:
        return {device for device, _ in self.sources}


def place_named(text: str, schedules: Mapping[str, Schedule]) -> Place:
    """By its id, or by a whole name that it has had, so that "Door 1" is never Door 10."""
    wanted = fold(text)
    checkpoint = wanted if wanted in schedules else _only_one_named(text, schedules)
    all_terms = schedules[checkpoint].terms
    sources = {(terms.device, source) for terms in all_terms if terms.device for source in terms.sources}
    return Place(checkpoint, frozenset(sources), any(terms.takes_phones for terms in all_terms))


def _only_one_named(text: str, schedules: Mapping[str, Schedule]) -> str:
    wanted = fold(text)
    ever = [name for name, each in schedules.items() if any(fold(t.name) == wanted for t in each.terms)]
    found = [name for name in ever if fold(schedules[name].latest.name) == wanted] or ever
    if not found:
        raise Refusal(f'No checkpoint is or was called "{text[:200]}"', 404)
    if len(found) > 1:
        raise Refusal(f'Several checkpoints are or were called "{text}"; use an id: {", ".join(found[:10])}')
    return found[0]
