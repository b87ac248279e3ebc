"""What the timer remembers between records.

States are frozen, so the only way to change one is to put a new one in its store, which also saves it.
Each rests in the ledger as JSON, so a new field needs a default, and any other change needs a migration.
"""

from dataclasses import dataclass, field

from watchclock_shared.time.correction import Stamp
from watchclock_shared.vocabulary import LinkTrouble

from .device_clocks import OffsetRun


@dataclass(frozen=True)
class LossReports:
    """How a device has been telling of a picture that is still lost."""

    latest_at: Stamp
    merge: int
    repeating: bool


@dataclass(frozen=True)
class DeviceState:
    """What we know of a device's health."""

    since: Stamp  # when it was configured, or last changed between supervised and not
    supervised: bool
    last_sign: Stamp | None = None
    silent: bool = False
    unreadable: bool = False
    video_lost: tuple[str, ...] = ()  # folded sources
    picture_word_at: dict[str, Stamp] = field(default_factory=dict)
    """When it last said in so many words that a source's picture was lost or back."""
    loss_reports: dict[str, LossReports] = field(default_factory=dict)
    trouble: LinkTrouble | None = None  # why it cannot be heard over MQTT
    offline: dict[str, Stamp] = field(default_factory=dict)  # since when, for each folded source that is
    offline_with: dict[str, str] = field(default_factory=dict)  # the camera that took each with it
    doubted: tuple[str, ...] = ()  # its checkpoints' folded sources that nothing vouches for
    tells_of: dict[str, bool] = field(default_factory=dict)
    """The folded sources whose loss it has been seen to report, and whether we have missed no report."""
    offset: int | None = None  # how far its clock was ahead in its last message
    run: OffsetRun | None = None
    clock_wrong: bool = False
    token_sent: str | None = None  # the digest of the token that it had when it last sent a request
    removed_at: Stamp | None = None  # when it left the site file, to which it may return

    @property
    def quiet_since(self) -> int:
        return max(self.since, self.last_sign or 0)


@dataclass(frozen=True)
class SourceState:
    """Somewhere that a device has sent events from, for the Setup page."""

    device: str
    source: str
    kind: str
    last_at: Stamp
    count: int = 0
    intervals: tuple[int, ...] = ()
    kinds: dict[str, Stamp] = field(default_factory=dict)  # when it first sent each
