"""Each source as the Setup page lists it: which of its events count, or how to make them count."""

from collections import defaultdict
from dataclasses import dataclass

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.messages import Source
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import fold

from .lines_to_paste import lines_to_paste, unused_id
from .source_defaults import kinds_sent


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
        names = [self.source.source, *(counting.checkpoint.label for counting in self.countings)]
        return any(folded_text in fold(name) for name in names)


def source_rows(sources: list[Source], site: Site) -> dict[str, list[SourceRow]]:
    """By device, the latest heard first. No two are offered the same id, so all can be pasted together."""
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
