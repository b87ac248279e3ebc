"""Each source as Setup lists it: which of its events count, or what sort of checkpoint would make them."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.messages import Source
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import ALARM_KINDS, KINDS, fold
from watchclock_siteedit.checkpoints import first_free

# A checkpoint would turn these into visits, and then they would raise no alarm.
_NEVER_VISITS = ("fall", "fire", "panic", "tamper", "video_loss", "gas", "carbon_monoxide", "water_leak")
# What a door says of itself, or of a badge that it refused. Nobody in particular need have been there.
_DOOR_EVENT = re.compile(rf"{ACCESS_DENIED}|accesscontrol|door(?!_?bell)")

_LONGEST_STEM = 58  # leaves room in an id for a number after it


@dataclass(frozen=True)
class Defaults:
    """The keys of a new checkpoint. With no `kind`, it counts those that its rule does."""

    counts: str  # in words, for whoever is about to agree to it
    is_post: bool = False
    kind: str | None = None

    @property
    def threshold(self) -> str:
        return "10m" if self.is_post else "60m"


def kinds_sent(source: Source) -> list[str]:
    """The kinds that a source has sent, in the order in which each first came.

    A source stored by an older release knows only its last.
    """
    return list(dict.fromkeys([*source.kinds, source.kind]))


def is_pressed(source: Source) -> bool:
    return not {"input", "access"}.isdisjoint(kinds_sent(source))


def defaults_for(source: Source) -> Defaults | None:
    """The keys that count the best proof of a person that a source has given.

    None if nothing could be a visit.
    """
    kinds = kinds_sent(source)
    if is_pressed(source):
        return Defaults("A press or a badge will count.")
    if "person" in kinds:
        return Defaults("A person who is seen here will count.", is_post=True)
    if any(_DOOR_EVENT.search(fold(kind)) for kind in kinds):
        return Defaults("A badge or a press will count. The door's own events will not.")
    possible = [kind for kind in kinds if kind not in _NEVER_VISITS]
    if not possible:
        return None
    # One of ours before a brand's own, and one that is only logged before one that is an alarm.
    kind = min(possible, key=lambda each: (each not in KINDS, each in ALARM_KINDS))
    if kind in ALARM_KINDS:
        return Defaults("Its alarms of this kind will be visits, and no longer alarms.", kind=kind)
    return Defaults("Each event of this kind will count, whoever or whatever causes it.", kind=kind)


def lines_to_paste(source: Source, checkpoint_id: str, has_routes: bool) -> str | None:
    """The lines that make a source a checkpoint. None if nothing that it has sent could be a visit."""
    defaults = defaults_for(source)
    if defaults is None:
        return None
    lines = [
        "[[checkpoint]]",
        f"# {defaults.counts}",
        f'id = "{checkpoint_id}"',
        f"name = {_quoted(source.source)}",
        f'device = "{source.device}"',
        f"source = {_quoted(source.source)}",
    ]
    if defaults.is_post:
        lines.append('rule = "post"')
    if defaults.kind:
        lines.append(f"kinds = [{_quoted(defaults.kind)}]")
    if has_routes and not defaults.is_post:
        # The lines keep their threshold, since without one they are a mistake until a route lists the id.
        lines.append("# To have it only on a round, add its id to a [[route]] and delete the next line.")
    lines.append(f'threshold = "{defaults.threshold}"')
    return "\n".join(lines)


def unused_id(source: Source, taken: Collection[str]) -> str:
    words = re.findall("[a-z0-9]+", f"{source.device} {source.source}".lower())
    stem = "-".join(words)[:_LONGEST_STEM]
    return first_free(stem, taken)


def _quoted(text: str) -> str:
    """Text as a TOML string. A JSON string is one, once the delete character is escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


@dataclass(frozen=True)
class Counting:
    """What one checkpoint makes of the kinds that its source has sent."""

    checkpoint: Checkpoint
    counted: list[str]
    ignored: list[str]


@dataclass(frozen=True)
class SourceRow:
    source: Source
    countings: list[Counting]
    lines: str | None  # to paste, if it has no checkpoint and could have one

    @property
    def counts_for_nothing(self) -> bool:
        """Whether it has a checkpoint that nothing it has sent is a visit to."""
        return any(not counting.counted for counting in self.countings)

    def mentions(self, folded_text: str) -> bool:
        names = [self.source.source, *(counting.checkpoint.own_name for counting in self.countings)]
        return any(folded_text in fold(name) for name in names)


def source_rows(sources: list[Source], site: Site) -> dict[str, list[SourceRow]]:
    """Each device's sources, the latest heard first.

    No two are offered the same id, so all can be pasted together.
    """
    taken = set(site.checkpoint)
    rows = defaultdict(list)
    # By name, so that the id which a source is offered does not depend on when it was heard.
    for source in sorted(sources, key=lambda each: (each.device, each.source)):
        points = site.checkpoints_at.get((source.device, fold(source.source)), [])
        lines = None
        if not points:
            checkpoint_id = unused_id(source, taken)
            taken.add(checkpoint_id)
            lines = lines_to_paste(source, checkpoint_id, has_routes=bool(site.routes))
        rows[source.device].append(SourceRow(source, [_counting(point, source) for point in points], lines))
    return {
        device.id: sorted(rows[device.id], key=lambda row: -row.source.last_at) for device in site.devices
    }


def _counting(checkpoint: Checkpoint, source: Source) -> Counting:
    heeded = {fold(kind) for kind in checkpoint.listens_to}
    sent = kinds_sent(source)
    return Counting(
        checkpoint,
        counted=[kind for kind in sent if fold(kind) in heeded],
        ignored=[kind for kind in sent if fold(kind) not in heeded],
    )
