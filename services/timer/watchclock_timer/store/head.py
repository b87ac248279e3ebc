"""The ledger's own counters."""

from dataclasses import dataclass, field

from watchclock_shared.time.correction import Stamp
from watchclock_timer.rules.computer_clock import ClockState


@dataclass(frozen=True)
class Head:
    """How far the ledger has got. It rests there as JSON, so a new field needs a default."""

    judged_until: int = 0  # 0 until ingest is first heard from
    confirmed: dict[str, int] = field(default_factory=dict)  # the last record taken from each spool epoch
    last_event: int = 0
    last_alert: int = 0
    last_entry: int = 0  # in the occurrence book
    sequence: int = 0  # the number of the feed's last entry
    next_sequence: int = 1  # it leaps after a restore, so that no number means two things
    published: int = 0  # the broker has had the feed up to this number
    feed_pruned_to: int = 0
    began_at: Stamp = 0  # when ingest was first heard from
    kept_since: Stamp = 0  # history before this time has been pruned
    clock: ClockState = field(default_factory=ClockState)
