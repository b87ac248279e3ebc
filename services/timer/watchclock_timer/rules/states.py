"""What the timer remembers between records.

States are frozen, so the only way to change one is to put a new one in its store, which also saves it.
Each rests in the ledger as JSON, so a new field needs a default, and any other change needs a migration.
"""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.messages.evidence import Mute
from watchclock_shared.time.correction import Stamp
from watchclock_shared.vocabulary import LinkTrouble

from .device_clocks import OffsetRun


@dataclass(frozen=True)
class JobFailure:
    at: Stamp
    exit_status: int | None


@dataclass(frozen=True)
class Backdated:
    """The last visit to arrive, if its device dated it well before its arrival."""

    arrived_at: Stamp
    dated: Stamp


@dataclass(frozen=True)
class LastVisit:
    """What is shown of a checkpoint's latest visit, besides its time."""

    by: str | None = None
    via: str | None = None
    waited: int = 0  # on the phone, before it got through


@dataclass(frozen=True)
class Episode:
    """The latest active event of one kind at a post, and how its source has behaved."""

    event: int  # the ledger's number for it
    active_at: Stamp
    stage: Literal["open", "held", "repeating", "paired"]
    """`open` awaits its inactive event, and `held` also counts as presence meanwhile. `repeating` has had
    several active events, and `paired` has ended after just one."""
    left_at: Stamp | None = None  # once it is `paired`, the latest inactive event

    @property
    def latest_at(self) -> int:
        return self.left_at or self.active_at


@dataclass(frozen=True)
class CheckpointState:
    """Enough of a checkpoint's visits, lapses and mutes to judge a punctual visit without reading them."""

    last_seen: Stamp | None = None
    seen_here: Stamp | None = None  # like `last_seen`, but leaving out visits at covering checkpoints
    last_visit: LastVisit = LastVisit()
    lapsing_since: int | None = None  # the start of the running gap, once that gap is a lapse
    lapsed_until: int = 0  # no lapse ended later than this
    unsettled: tuple[int, ...] = ()  # starts of ended lapses whose verdict awaits a device's next sign
    failure: JobFailure | None = None
    mute: Mute | None = None  # the latest, which may have ended
    last_break: Stamp | None = None  # a visit here after this time shows that the guard is back
    backdated: Backdated | None = None
    recount_from: int | None = None  # its lapses from this time on are out of date
    pressed_at: Stamp | None = None  # its input's last active event, unless a release has come since
    present_until: Stamp | None = None  # the latest end of a visit with a length, which may be yet to come
    episodes: dict[str, Episode] = field(default_factory=dict)

    @property
    def quiet_from(self) -> int | None:
        """When the running gap starts, duty aside."""
        return max(self.last_seen or 0, self.present_until) if self.present_until else self.last_seen

    def mute_at(self, now: int) -> Mute | None:
        return self.mute if self.mute and self.mute.end > now else None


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
