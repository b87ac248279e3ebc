"""What the site file said of devices, watchers and alarms at each time.

The timer may be far behind ingest, for example after the broker was down. Each record is judged by the terms
of its own time, so that an edit made meanwhile can neither suppress an alarm nor invent a silence.
Checkpoints keep their terms in `schedule.py`, since reports need those for as long as history.
"""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from hashlib import sha256
from typing import Literal

from watchclock_shared.features.alarms.site import Alarm
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import DAY, FOREVER
from watchclock_shared.vocabulary import Format, Severity, fold

RETURN_WITHIN = DAY
"""What leaves the site file and is back within this long takes up where it was. A file that loses its tail
for a moment, between a cut and a paste, must hide nothing and repeat nothing."""


@dataclass(frozen=True, slots=True)
class DeviceTerms:
    name: str
    format: Format
    supervised: bool
    silent_after: int
    duties: tuple[tuple[str, ...], ...] = ((),)  # it is expected to speak during any of these
    token_digest: str = ""  # enough to tell that the token, or the MQTT topic, has changed


@dataclass(frozen=True, slots=True)
class WatcherTerms:
    name: str
    silent_after: int
    silent_after_is_written: bool = False  # in the site file, as opposed to being the default


@dataclass(frozen=True, slots=True)
class AlarmTerms:
    """One `[[alarm]]`, with its kind and source folded."""

    kind: str
    device: str | None
    source: str | None
    duty: tuple[str, ...]
    title: str | None
    severity: Severity | Literal["off"] | None
    merge: int | None


@dataclass(frozen=True, slots=True)
class SiteTerms:
    """One version of the site file, without its secrets. It rests in the ledger as JSON."""

    since: Stamp
    perhaps_since: Stamp
    """Earlier than `since` if the file was edited while the timer was not running to see when."""
    zone: str
    devices: dict[str, DeviceTerms]
    watchers: dict[str, WatcherTerms]
    alarms: tuple[AlarmTerms, ...]
    holidays: tuple[date, ...] = ()

    def says_the_same_as(self, other: "SiteTerms") -> bool:
        return replace(self, since=other.since, perhaps_since=other.perhaps_since) == other


def site_terms(site: Site, since: int, perhaps_since: int) -> SiteTerms:
    return SiteTerms(
        since=since,
        perhaps_since=perhaps_since,
        zone=site.zone.key,
        devices={device.id: _device_terms(device, site) for device in site.devices},
        watchers={each.id: _watcher_terms(each) for each in site.watchers},
        alarms=tuple(map(_alarm_terms, site.alarms)),
        holidays=site.holidays,
    )


def _device_terms(device: Device, site: Site) -> DeviceTerms:
    # With no heartbeat, it has no reason to speak while its checkpoints and their routes are off duty.
    points = [] if device.supervised else site.checkpoints_on[device.id]
    duties = {point.duty.lines for point in points if point.threshold}
    duties |= {route.duty.lines for point in points for route in site.routes_through.get(point.id, ())}
    return DeviceTerms(
        name=device.label,
        format=device.format,
        supervised=device.supervised,
        silent_after=site.silent_after(device),
        duties=tuple(sorted(duties or {()})),
        token_digest=sha256(_way_in(device).encode()).hexdigest()[:8],
    )


def _way_in(device: Device) -> str:
    """What must be right for us to hear it, and is proven only by hearing it."""
    if device.mqtt:
        return ascii((device.mqtt.address, device.mqtt.user, device.subscription.filters))
    return device.token or ""


def _watcher_terms(watcher: Watcher) -> WatcherTerms:
    return WatcherTerms(
        name=watcher.label,
        silent_after=watcher.silent_after,
        silent_after_is_written="silent_after" in watcher.model_fields_set,
    )


def _alarm_terms(alarm: Alarm) -> AlarmTerms:
    return AlarmTerms(
        kind=fold(alarm.kind),
        device=alarm.device,
        source=None if alarm.source is None else fold(alarm.source),
        duty=alarm.duty.lines,
        title=alarm.title,
        severity=alarm.severity,
        merge=alarm.merge,
    )


@dataclass(frozen=True, slots=True)
class SiteHistory:
    """The versions, oldest first. The oldest also stands for all earlier time."""

    versions: tuple[SiteTerms, ...]

    @staticmethod
    def of(versions: Mapping[str, SiteTerms]) -> "SiteHistory":
        return SiteHistory(tuple(sorted(versions.values(), key=lambda version: version.since)))

    def at(self, at: int) -> SiteTerms:
        return self.versions[self._index(at)]

    def possible_at(self, at: int) -> list[SiteTerms]:
        """The version in force, and any later one that may have been saved by then."""
        if at >= self.versions[-1].since:
            return [self.versions[-1]]
        in_force, *later = self.versions[self._index(at) :]
        return [in_force, *(version for version in later if version.perhaps_since <= at)]

    def next_change(self, at: int) -> int:
        later = self.versions[self._index(at) + 1 :]
        return later[0].since if later else FOREVER

    # Ingest may read an edit a moment before the timer does, and take a request from a new device or watcher
    # in that moment. So these two also look at later versions. None means that it has left the site file.

    def device(self, name: str, at: int) -> DeviceTerms | None:
        for version in self.versions[self._index(at) :]:
            if name in version.devices:
                return version.devices[name]
        return None

    def watcher(self, name: str, at: int) -> WatcherTerms | None:
        for version in self.versions[self._index(at) :]:
            if name in version.watchers:
                return version.watchers[name]
        return None

    def last_of_watcher(self, name: str) -> WatcherTerms | None:
        return next((each.watchers[name] for each in reversed(self.versions) if name in each.watchers), None)

    def _index(self, at: int) -> int:
        if at >= self.versions[-1].since:
            return len(self.versions) - 1
        return max(bisect_right(self.versions, at, key=lambda version: version.since) - 1, 0)
