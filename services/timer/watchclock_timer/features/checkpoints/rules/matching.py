"""Which checkpoints an event is a visit to, and which one a person means by a name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import Scan
from watchclock_shared.messages.records import Event
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.vocabulary import fold
from watchclock_timer.features.site_file.rules import RETURN_WITHIN

from .schedule import Schedule, Terms


class Visited(NamedTuple):
    checkpoint: str
    via: str | None  # the covering checkpoint, if the visit took place there


class VisitIndex:
    """Looks checkpoints up by their device, source and kind, under all terms from `now` on.

    Records from before an edit may still be on their way, and the devices may already be following it, so
    until `expires` both the old and the new terms count.
    """

    def __init__(self, schedules: Mapping[str, Schedule], now: int) -> None:
        self.since = now
        edits = (schedule.latest.since for schedule in schedules.values())
        self.expires = min((since for since in edits if since > now), default=FOREVER)
        self._covers: dict[str, set[str]] = defaultdict(set)
        self._jobs: set[str] = set()
        self._taking_phones: set[str] = set()
        self._met_by_any_scan: set[str] = set()
        self.depending_on_phones: set[str] = set()
        self._on_device: dict[str, set[str]] = defaultdict(set)
        self._at_source: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._listening: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        self._expected: set[tuple[str, str, str]] = set()
        for name, schedule in schedules.items():
            for terms, _ in schedule.parts(now, FOREVER):
                if not terms.removed:
                    self._add(name, terms)
                elif now < terms.since + RETURN_WITHIN:
                    # Its lines may only have been cut, to be pasted back, and the guard walks on meanwhile.
                    self._add(name, terms)
                    self.expires = min(self.expires, terms.since + RETURN_WITHIN)
        self._of_event = {key: self._visited(names) for key, names in self._listening.items()}

    def of_event(self, device: str, event: Event) -> list[Visited]:
        return self._of_event.get((device, fold(event.source), fold(event.kind)), [])

    def expects(self, device: str, event: Event) -> bool:
        """Whether it is a visit to a checkpoint that is in the site file, and so raises no alarm."""
        return (device, fold(event.source), fold(event.kind)) in self._expected

    def of_job(self, job: str) -> list[Visited]:
        return self._visited([job]) if job in self._jobs else []

    def of_scan(self, scan: Scan) -> list[Visited]:
        if scan.checkpoint not in self._taking_phones:
            return []
        also = self._met_by_any_scan if scan.how == "tag" else ()
        visited = {name: Visited(name, scan.checkpoint) for name in sorted(also)}
        visited |= {each.checkpoint: each for each in self._visited([scan.checkpoint])}
        return list(visited.values())

    def on_device(self, device: str) -> Iterable[str]:
        return self._on_device.get(device, ())

    def at_source(self, device: str, folded_source: str) -> Iterable[str]:
        return self._at_source.get((device, folded_source), ())

    def depending_on(self, device: str, folded_source: str) -> list[str]:
        """Those at that source, and the posts that they cover."""
        return [each.checkpoint for each in self._visited(self.at_source(device, folded_source))]

    def _add(self, name: str, terms: Terms) -> None:
        for cover in terms.covered_by:
            self._covers[cover].add(name)
        if terms.takes_phones:
            self._taking_phones.add(name)
        if terms.takes_phones or terms.covered_by_tags:
            self.depending_on_phones.add(name)
        # Any scan is offered to such a check, which takes it or not by who made it.
        if terms.kind.is_a_check_call and not terms.covered_by:
            self._met_by_any_scan.add(name)
        if terms.kind.is_pinged:
            if not terms.removed:
                self._jobs.add(name)
            return
        for covering in terms.covers:
            self._on_device[covering.device].add(name)
        if terms.device is None:
            return
        self._on_device[terms.device].add(name)
        for source in terms.sources:
            self._at_source[terms.device, source].add(name)
            for kind in terms.kinds:
                self._listening[terms.device, source, kind].add(name)
                if not terms.removed:
                    self._expected.add((terms.device, source, kind))

    def _visited(self, own: Iterable[str]) -> list[Visited]:
        via: dict[str, str | None] = {}
        for name in sorted(own):
            for covered in self._covers.get(name, ()):
                via[covered] = name
        # A checkpoint that was itself visited is not merely covered.
        via.update(dict.fromkeys(own))
        return [Visited(name, via[name]) for name in sorted(via)]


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
    """Finds a checkpoint by its id, or by a whole name that it has had, so that "Door 1" is never Door 10."""
    wanted = fold(text)
    checkpoint = wanted if wanted in schedules else _only_one_named(text, schedules)
    all_terms = schedules[checkpoint].terms
    sources = {(terms.device, source) for terms in all_terms if terms.device for source in terms.sources}
    return Place(checkpoint, frozenset(sources), any(terms.takes_phones for terms in all_terms))


def _only_one_named(text: str, schedules: Mapping[str, Schedule]) -> str:
    wanted = fold(text)
    ever = [name for name, each in schedules.items() if any(fold(t.name) == wanted for t in each.terms)]
    now = {name: fold(each.latest.name) for name, each in schedules.items()}
    exact = [name for name in ever if now[name] == wanted]
    namesakes = [name for name in now if now[name].startswith(f"{wanted} (")]
    found = exact or list(dict.fromkeys([*ever, *namesakes]))
    if not found:
        raise Refusal(later('No checkpoint is or was called "{name}"', name=text[:200]), 404)
    if len(found) > 1:
        raise Refusal(f'Several checkpoints are or were called "{text}"; use an id: {", ".join(found[:10])}')
    return found[0]
