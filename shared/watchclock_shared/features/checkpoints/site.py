"""`[[checkpoint]]` in the site file: its keys, and the mistakes that can be made with them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from watchclock_shared.features.devices.site import unknown_device
from watchclock_shared.site.mistakes import Mistake, mistake_at
from watchclock_shared.site.tables import Duration, DutyHours, Entry, Id, Kind, Listed, Lowered, Text, Token
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import spell_duration
from watchclock_shared.time.duty import Duty
from watchclock_shared.vocabulary import Severity, fold

from .kinds import CHECKPOINT_KINDS, CheckpointKind, CheckpointRule

if TYPE_CHECKING:
    from watchclock_shared.site.model import Site


def _tag(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{8,128}", value):
        raise ValueError("a tag is 8 to 128 letters, digits or hyphens; use 16 random ones")
    return value


class Checkpoint(Entry):
    """`[[checkpoint]]`: a place or a job that must be heard from in each `threshold`, or on each round."""

    rule: Annotated[CheckpointRule, Lowered] = "patrol"
    """`patrol`, `post`, a computer's `job`, or a lone worker's `welfare` check."""
    area: Text | None = None
    """A name to group it under. Checkpoints that share a name are shown with it, as in "Stairs (Block A)"."""
    device: Id | None = None
    """Where its visits come from. A patrol or a post needs this or a `tag`."""
    source: Text | None = None
    """What the device calls the place, or else its id or name. Letter case does not matter."""
    kinds: Annotated[list[Kind], Listed, Field(min_length=1)] | None = None
    """The kinds of event that are visits, or else `input` and `access`, and at a post `person` too."""
    threshold: Duration | None = None
    """The longest gap allowed. Required, unless it is on a route."""
    severity: Annotated[Severity, Lowered] | None = None
    """`critical`, `warning` or `info`, in place of its rule's."""
    duty: DutyHours = Duty()
    """When its gaps count."""
    covered_by: Annotated[list[Id], Listed] = Field([])
    """Checkpoints whose visits count here too. For a welfare check, a scan at one of them takes the check."""
    break_: Duration | None = Field(None, alias="break")
    """For a post: how long a break its guard may take."""
    token: Token | None = Field(None, repr=False)
    """Required for a job, which is pinged at `/ping/<token>`."""
    tag: Annotated[str, AfterValidator(_tag)] | None = Field(None, repr=False)
    """The secret in its label, made like a token. It may not be part of an id, a name or a token."""
    photo_required: bool | None = None
    """As in `[site]`, for this checkpoint alone."""

    @cached_property
    def label(self) -> str:
        """What people are shown, wherever it is named. In a site, it differs from every namesake's."""
        return self.own_name

    @property
    def area_to_add(self) -> str:
        """Its area, for showing beside its label, unless that already says it."""
        return self.area if self.area and self.label == self.own_name else ""

    @property
    def takes_phones(self) -> bool:
        return self.tag is not None or self.kind.is_a_check_call

    @property
    def sources(self) -> tuple[str, ...]:
        names = [self.source] if self.source else [self.id, self.own_name]
        return tuple(dict.fromkeys(map(fold, names)))

    @property
    def answers_to_name(self) -> bool:
        """Whether its device may know it by its name alone, and so lose it if it is renamed."""
        return self.device is not None and len(self.sources) > 1

    @property
    def listens_to(self) -> list[str]:
        if self.kinds:
            return self.kinds
        if self.kind.is_manned:
            return ["input", "access", "person"]
        return ["input", "access"]

    @property
    def kind(self) -> CheckpointKind:
        return CHECKPOINT_KINDS[self.rule]


def with_namesakes_told_apart(points: list[Checkpoint]) -> Iterator[Checkpoint]:
    """The points, with the area in the label of each that shares its name, and its id too if need be."""
    names = Counter(fold(point.own_name) for point in points)
    places = Counter((fold(point.own_name), fold(point.area or "")) for point in points)
    for point in points:
        name = fold(point.own_name)
        label = point.own_name
        if names[name] > 1:
            is_enough = point.area and places[name, fold(point.area)] == 1
            label += f" ({point.area if is_enough else ', '.join(filter(None, (point.area, point.id)))})"
        # A copy, since the site that an edit starts from may have the same point.
        labelled = point if point.label == label else point.model_copy()
        vars(labelled)["label"] = label
        yield labelled


def checkpoint_mistakes(checkpoint: Checkpoint, site: "Site") -> Iterator[Mistake]:
    if checkpoint.kind.is_pinged:
        if checkpoint.device or checkpoint.source or checkpoint.kinds:
            yield mistake_at("rule", "a job is pinged, so it has no device, source or kinds; remove them")
        if checkpoint.tag:
            yield mistake_at("tag", "a job is pinged, so nobody scans it; remove its tag")
    elif checkpoint.device is None:
        if not checkpoint.takes_phones:
            yield mistake_at(
                "device",
                'it has no device; add device = "..." with the id of a [[device]], '
                'or tag = "..." with 16 random letters and digits for a label that guards scan',
                in_a_form="Nothing could tell of a visit here. Choose a device, or give it a label.",
            )
        elif checkpoint.source or checkpoint.kinds:
            yield mistake_at(
                "device", "source and kinds have no effect without a device; add one, or remove them"
            )
    elif checkpoint.device not in site.device:
        yield unknown_device(checkpoint.device, site)
    if checkpoint.token and not checkpoint.kind.is_pinged:
        yield mistake_at("token", 'only a job has a token; remove it, or set rule = "job"')
    if checkpoint.break_ and not checkpoint.kind.is_manned:
        yield mistake_at("break", 'only a post allows a break; remove it, or set rule = "post"')
    if "heartbeat" in checkpoint.listens_to:
        yield mistake_at(
            "kinds",
            'a heartbeat is never a visit; remove "heartbeat" from kinds',
            in_a_form="A heartbeat is never a visit.",
        )
    if checkpoint.threshold is None:
        if checkpoint.kind.is_pinged:
            yield mistake_at(
                "threshold",
                'it has no threshold; add threshold = "25h", or however often it must succeed',
                in_a_form="Say how long it may go without succeeding, such as 25 hours for a daily job.",
            )
        elif checkpoint.kind.is_a_check_call:
            yield mistake_at(
                "threshold",
                'it has no threshold; add threshold = "60m", or however often to call',
                in_a_form="Say how long may pass between calls, such as 60 minutes.",
            )
        elif checkpoint.id not in site.routes_through:
            remedy = 'add threshold = "60m", or list it in a [[route]]'
            yield mistake_at(
                "threshold",
                f"it has no threshold and is on no route; {remedy}",
                in_a_form="It is on no route, so it needs a longest gap, such as 60 minutes.",
            )
    elif checkpoint.threshold >= checkpoint.duty.longest:
        yield mistake_at(
            "threshold",
            f"its longest duty window ({spell_duration(checkpoint.duty.longest)}) is no longer than its "
            "threshold, so it could never fire; shorten the threshold or lengthen the duty",
            in_a_form=f"Its duty hours last at most {say_duration(checkpoint.duty.longest)}, "
            "so no gap could be this long. Shorten the gap, or lengthen the hours.",
        )
    for other in checkpoint.covered_by:
        if other == checkpoint.id or other not in site.checkpoint:
            remedy = "list only the ids of other checkpoints"
            yield mistake_at(
                "covered_by",
                f"covered_by has a wrong id; {remedy}",
                f'covered_by names "{other}"; {remedy}',
                in_a_form="One of these has been removed. Take it off the list.",
            )
