"""What is remembered of a device and its sources, and what its events do to that."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from watchclock_shared.frozen import replace
from watchclock_shared.messages.records import Event
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import LinkTrouble

from .clocks import OffsetRun

_ONE_OCCURRENCE = 5 * SECOND
"""Events closer together than this are one occurrence repeating, and say nothing of the usual interval."""
_INTERVALS_KEPT = 5
_KINDS_KEPT = 30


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


def picture_is_lost(event: Event) -> bool | None:
    """Whether an event says that its source has no picture, or None. Any other active event needs one."""
    if event.kind == "video_loss":
        return event.active
    return False if event.active else None


def after_loss_report(last: LossReports | None, merge: int, now: int) -> LossReports:
    """A loss that is said once more after a long time, as after a reboot, is not being repeated."""
    repeating = last is not None and (last.repeating or now - last.latest_at <= last.merge)
    return LossReports(latest_at=now, merge=merge, repeating=repeating)


def repeats_have_stopped(reports: LossReports, unheard: Iterable[Span], now: int) -> bool:
    """Whether a loss is no longer being repeated.

    The pause counts from after `unheard`, when it may have been.
    """
    pause_from = max([reports.latest_at, *(end for _, end in unheard)])
    return reports.repeating and now - pause_from > reports.merge


def after_event(state: SourceState, kind: str, now: int) -> SourceState:
    intervals = state.intervals
    if now - state.last_at > _ONE_OCCURRENCE:
        intervals = (*intervals, now - state.last_at)[-_INTERVALS_KEPT:]
    kinds = state.kinds
    if kind not in kinds:
        # The oldest make room, so that a device which makes up kinds cannot hide a new one.
        kinds = dict([*kinds.items(), (kind, now)][-_KINDS_KEPT:])
    return replace(state, kind=kind, last_at=now, count=state.count + 1, intervals=intervals, kinds=kinds)
