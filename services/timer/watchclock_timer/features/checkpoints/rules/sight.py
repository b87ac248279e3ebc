"""What we could see during a stretch of time, and the verdict that follows."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import attrgetter

from watchclock_shared.messages.evidence import Mute, Stretch
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span, length, merge, subtract
from watchclock_shared.vocabulary import BlindCause, Cause, Verdict
from watchclock_timer.engine.unwatched import BLIND_CAUSES, DUTY_HOURS, WHOLE_SITE, Unwatched, spans_of
from watchclock_timer.features.devices.rules.states import DeviceState

from .schedule import Schedule, Terms

AWAITING_A_SIGN: tuple[Cause, ...] = ("pending", "unsupervised")
"""The causes of the time since a device's last sign, which its next sign or its silence will settle."""
PHONES = "phones:"
"""The owner of a stretch that concerns every checkpoint which is visited with a phone."""


def only_checkpoint(checkpoint: str) -> str:
    """The owner of a stretch that concerns one checkpoint. No device's id has a colon."""
    return f"checkpoint:{checkpoint}"


def checkpoint_of(owner: str) -> str | None:
    return owner.partition(":")[2] or None


@dataclass(slots=True)
class Sight:
    """What we could see of one checkpoint during `span`."""

    span: Span
    blind: list[Stretch] = field(default_factory=list)
    doubtful: list[Stretch] = field(default_factory=list)  # this includes pending time, by that cause
    mutes: list[Mute] = field(default_factory=list)
    blind_still: BlindCause | None = None  # why we are blind at the span's end, if we are
    awaited: set[str] = field(default_factory=set)  # devices whose next sign or silence will change this

    @property
    def blind_time(self) -> int:
        return _total(self.blind)

    @property
    def pending_time(self) -> int:
        return _total(stretch for stretch in self.doubtful if stretch.cause == "pending")

    @property
    def clock(self) -> int:
        """The checkpoint's clock pauses while we are blind, and waits for pending time to be settled."""
        return length([self.span]) - self.blind_time - self.pending_time

    @property
    def watched(self) -> list[Span]:
        return subtract([self.span], spans_of([*self.blind, *self.doubtful]))

    @property
    def accountable(self) -> list[Span]:
        """The only time that can count against a guard."""
        return subtract(self.watched, spans_of(self.mutes))

    @property
    def longest_accountable(self) -> int:
        return max((end - start for start, end in self.accountable), default=0)

    def verdict(self, threshold: int) -> Verdict:
        """Mutes excuse a lapse only if, with their time taken out, no lapse is left."""
        if self.longest_accountable > threshold:
            return "missed"
        unmuted = subtract([self.span], spans_of(self.mutes))
        is_excused = self.mutes and all(end - start <= threshold for start, end in unmuted)
        return "excused" if is_excused else "unverified"


def _total(stretches: Iterable[Stretch]) -> int:
    return length(merge(spans_of(stretches)))


def since_last_signs(devices: Mapping[str, DeviceState]) -> Iterator[Unwatched]:
    """The time since each device's last sign. It is never stored, since each sign would change it."""
    for name, device in devices.items():
        if not device.silent:
            cause: Cause = "pending" if device.supervised else "unsupervised"
            yield Unwatched(owner=name, start=device.quiet_since, cause=cause)


def owners_for(checkpoint: str, terms: Terms) -> list[str]:
    """Whose unwatched stretches bear on a checkpoint."""
    owners = [WHOLE_SITE, only_checkpoint(checkpoint)]
    if terms.has_duty_hours:
        owners.append(DUTY_HOURS)
    if terms.device:
        owners.append(terms.device)
    if terms.takes_phones:
        owners.append(PHONES)
    return owners


def every_owner_for(checkpoint: str, schedule: Schedule) -> set[str]:
    """Whose stretches have ever borne on it, those of the devices that cover it included."""
    owners = {owner for terms in schedule.terms for owner in owners_for(checkpoint, terms)}
    if any(terms.covered_by_tags for terms in schedule.terms):
        owners.add(PHONES)
    return owners | {cover.device for terms in schedule.terms for cover in terms.covers}


class Evidence:
    """The unwatched stretches and mutes of some period, from which each checkpoint's sight follows."""

    def __init__(self, unwatched: Iterable[Unwatched], mutes: Iterable[Mute]) -> None:
        self.unwatched = sorted(unwatched, key=lambda stretch: stretch.end)
        self.mutes = sorted(mutes, key=lambda mute: mute.start)
        self._of_owner: dict[str, list[Unwatched]] = defaultdict(list)
        self._mutes_of: dict[str, list[Mute]] = defaultdict(list)
        for stretch in self.unwatched:
            self._of_owner[stretch.owner].append(stretch)
        for mute in self.mutes:
            self._mutes_of[mute.checkpoint].append(mute)
        # For each stretch, the earliest start among it and its owner's later ones, so that a search can stop.
        self._earliest_start = {
            owner: list(accumulate((each.start for each in reversed(stretches)), min))[::-1]
            for owner, stretches in self._of_owner.items()
        }

    def stand_ins(self, schedules: Mapping[str, Schedule]) -> dict[str, str]:
        """For each of those checkpoints, the first that has the same sight as it at all times.

        Most points on one box do, so a long report need work out only one. It must tell apart all that
        `_touching` does.
        """
        troubled = {stretch.source for stretch in self.unwatched if stretch.source}
        first_with: dict[Hashable, str] = {}

        def likeness(name: str, schedule: Schedule) -> Hashable:
            if name in self._mutes_of or only_checkpoint(name) in self._of_owner:
                return name
            return tuple(
                (
                    (terms.since, terms.away, terms.covers, terms.covered_by_tags),
                    (terms.device, terms.has_duty_hours, terms.takes_phones),
                    frozenset(troubled.intersection(terms.sources)),
                )
                for terms in schedule.terms
            )

        return {name: first_with.setdefault(likeness(name, each), name) for name, each in schedules.items()}

    def mute_at(self, at: int, *keys: str) -> Mute | None:
        """The first to start of the mutes that were then in force on any of those checkpoints or routes."""
        in_force = [
            mute for key in keys for mute in self._mutes_of.get(key, ()) if mute.start <= at < mute.end
        ]
        return min(in_force, key=lambda mute: mute.start) if in_force else None

    def last_mute_ending_in(self, span: Span, *keys: str) -> Mute | None:
        start, end = span
        ending = [mute for key in keys for mute in self._mutes_of.get(key, ()) if start < mute.end <= end]
        return max(ending, key=lambda mute: mute.end, default=None)

    def sight(self, checkpoint: str, schedule: Schedule, span: Span) -> Sight:
        span_start, span_end = span
        sight = Sight(span, mutes=self._mutes_during(checkpoint, span))
        unsure: dict[Cause, list[Span]] = defaultdict(list)
        # One more millisecond, so that blindness which starts at this very instant is noticed.
        for terms, (part_start, part_end) in schedule.parts(span_start, span_end + 1):
            for stretch in self._touching(checkpoint, terms, part_start, part_end):
                start = max(stretch.start, part_start)
                end = min(stretch.end, part_end, span_end)
                if stretch.cause in BLIND_CAUSES:
                    if start < end:
                        sight.blind.append(Stretch(start, end, stretch.cause))
                    if min(stretch.end, part_end) > span_end:
                        sight.blind_still = stretch.cause
                elif start < end:
                    unsure[stretch.cause].append((start, end))
                    if stretch.end == FOREVER and stretch.cause in AWAITING_A_SIGN:
                        sight.awaited.add(stretch.owner)
        sight.blind.sort(key=lambda stretch: stretch.start)
        for cause, spans in unsure.items():
            not_blind = subtract(merge(spans), spans_of(sight.blind))
            sight.doubtful += [Stretch(start, end, cause) for start, end in not_blind]
        sight.doubtful.sort(key=lambda stretch: (stretch.start, stretch.cause))
        return sight

    def _mutes_during(self, checkpoint: str, span: Span) -> list[Mute]:
        start, end = span
        return [
            replace(mute, start=max(mute.start, start), end=min(mute.end, end))
            for mute in self._mutes_of.get(checkpoint, ())
            if max(mute.start, start) < min(mute.end, end)
        ]

    def _touching(self, checkpoint: str, terms: Terms, start: int, end: int) -> Iterator[Unwatched]:
        if terms.away:
            yield Unwatched(owner=only_checkpoint(checkpoint), start=start, end=end, cause="removed")
        for owner in owners_for(checkpoint, terms):
            yield from self._of(owner, terms.sources, start, end)
        # A guard on his round may have checked in where we could not see. The post's own clock still runs.
        for cover in terms.covers:
            for stretch in self._of(cover.device, cover.sources, start, end):
                if cover.device != terms.device or stretch.source is not None:
                    yield stretch if stretch.cause in AWAITING_A_SIGN else replace(stretch, cause="cover")
        if terms.covered_by_tags and not terms.takes_phones:
            yield from (replace(stretch, cause="cover") for stretch in self._of(PHONES, (), start, end))

    def _of(self, owner: str, sources: tuple[str, ...], start: int, end: int) -> Sequence[Unwatched]:
        stretches = self._of_owner.get(owner)
        if not stretches:
            return ()
        first = bisect_right(stretches, start, key=attrgetter("end"))
        past_last = bisect_left(self._earliest_start[owner], end)
        return [
            stretch
            for stretch in stretches[first:past_last]
            if stretch.start < end and (stretch.source is None or stretch.source in sources)
        ]
