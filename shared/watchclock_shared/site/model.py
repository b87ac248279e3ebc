"""A whole site file, and the tables that belong to no one feature. `checks.py` has what spans entries."""

import re
from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import Field, PlainValidator

from watchclock_shared.errors import BadValue
from watchclock_shared.features import TRAITS, Rule, SiteKeys
from watchclock_shared.features.alarms.site import Alarm
from watchclock_shared.features.checkpoints.site import Checkpoint, with_namesakes_told_apart
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.features.devices.site import PROBE_EVERY, Device
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.features.tunnel.site import Tunnels
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.messages.alerts import Alert, origin_of
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.time.durations import DAY, MINUTE
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.timetable import Timetable
from watchclock_shared.vocabulary import SEVERITIES, Role, Severity, fold

from .tables import Destination, Duration, Entry, Id, LanguageCode, Listed, Lowered, Table, Token, WebAddress


def _date(value: object) -> date:
    if isinstance(value, date) and not isinstance(value, datetime):
        day = value
    elif found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", str(value).strip()):
        day = date(*map(int, found.groups()))
    else:
        raise BadValue("is not a date; write the year first, like 2026-12-25", value)
    if not 1971 <= day.year < 3000:
        raise BadValue("is not between the years 1971 and 2999", value)
    return day


def _zone(value: object) -> ZoneInfo:
    name = str(value).strip()
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return ZoneInfo(known)
    raise BadValue('is not a time zone; use a name like "Asia/Singapore" or "Europe/London"', name)


class _Whereabouts(Entry):
    """The first keys of `[site]`. Those of features are listed after them."""

    timezone: Annotated[ZoneInfo, PlainValidator(_zone)]
    """Such as `Asia/Singapore`. For duty hours, reports, and device times that have no offset."""
    language: LanguageCode = ENGLISH
    """The language of labels, and of any reader who has none: `en`, `es`, `zh`, `hi` or `ar`."""
    url: WebAddress | None = None
    """The address for phones, such as `http://192.0.2.5:8080`. Labels and links in pushes lead there, unless
    the site has a tunnel."""
    deadman: WebAddress | None = Field(None, repr=False)
    """A URL that is fetched each minute while ingest listens, the timer judges and pushes move."""


class Settings(SiteKeys, _Whereabouts):
    """`[site]`: what holds for the whole installation."""

    holidays: Annotated[list[Annotated[date, PlainValidator(_date)]], Field(max_length=1000)] = Field([])
    """Up to 1,000 dates, such as `[2026-12-25, 2027-01-01]`."""
    home_assistant: bool = False
    """Whether to publish Home Assistant's discovery messages."""
    keep_history: Duration = 400 * DAY
    """How long history is kept, with the book, sent reports and seals' records."""
    keep_events: Duration = 30 * DAY
    """How long raw events are kept."""
    keep_pictures: Duration = 30 * DAY
    """How long devices' pictures and photographs of scans are kept."""
    picture_megabytes: int = Field(2000, ge=0)
    """Their total size. The oldest go first, sparing those of standing alerts."""
    keep_backups: int = Field(7, ge=0)
    """Days of nightly backups. 0 turns them off."""


class Target(Destination):
    """`[[notify]]`: somewhere that pushes go, and which alerts it takes."""

    min_severity: Annotated[Severity, Lowered] = "warning"
    """`info`, `warning` or `critical`. Milder alerts are not pushed to it."""
    rules: Annotated[list[Annotated[Rule, Lowered]], Listed, Field(min_length=1)] | None = None
    """Only alerts of these rules. `event` includes `panic` and `drill`."""
    sites: Annotated[list[Id], Listed, Field(min_length=1)] | None = None
    """In a control room: only alerts about these watched sites, by id."""
    after: Duration | None = None
    """Escalation: tell it only of what is still unacknowledged after this long."""
    remind: Duration | None = None
    """Tell it again this often, until the alert is acknowledged."""
    all_clear: bool = False
    """Whether to tell it when an alert ends."""
    prompts: bool = False
    """Whether to tell it when a round opens, whatever its other keys say."""
    role: Annotated[Literal["guard", "supervisor"], Lowered] = "guard"
    """What its links acknowledge as: `guard` or `supervisor`."""

    def takes(self, rule: Rule, severity: Severity) -> bool:
        grave_enough = SEVERITIES.index(severity) >= SEVERITIES.index(self.min_severity)
        names = {rule, TRAITS[rule].goes_with}
        return grave_enough and (self.rules is None or not names.isdisjoint(self.rules))

    def takes_alert(self, alert: Alert) -> bool:
        """A site's alert is taken under its own rule too."""
        if self.sites and (alert.facts and alert.facts.watched_site()) not in self.sites:
            return False
        return any(self.takes(rule, alert.severity) for rule in (alert.rule, origin_of(alert)[0]))


class Key(Entry):
    """`[[key]]`: a token with which another program uses the API."""

    role: Annotated[Role, Lowered] = "viewer"
    """`subscriber`, `client`, `viewer`, `guard`, `supervisor` or `admin`."""
    token: Token | None = Field(None, repr=False)
    """Required. A bearer token for the API and metrics. With the `id`, a read-only MQTT login under
    Compose."""


class Site(Table):
    """A whole site file. It never changes: an edit makes a new one.

    A plural, such as `devices`, lists entries in the file's order. Its singular, `device`, has them by id.
    """

    settings: Settings = Field(alias="site")
    devices: list[Device] = Field([], alias="device")
    checkpoints: list[Checkpoint] = Field([], alias="checkpoint")
    routes: list[Route] = Field([], alias="route")
    alarms: list[Alarm] = Field([], alias="alarm")
    watchers: list[Watcher] = Field([], alias="watcher")
    targets: list[Target] = Field([], alias="notify")
    reports: list[ScheduledReport] = Field([], alias="report")
    keys: list[Key] = Field([], alias="key")
    control_rooms: list[ControlRoom] = Field([], alias="control_room")
    watched_sites: list[WatchedSite] = Field([], alias="watched_site")
    tunnels: Tunnels | None = None
    _tunnel_address: str | None = None

    def model_post_init(self, _context: object, /) -> None:
        self.checkpoints[:] = list(with_namesakes_told_apart(self.checkpoints))

    @property
    def id(self) -> str:
        return self.settings.id

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.timezone

    def language_of(self, destination: Destination) -> str:
        return destination.language or self.settings.language

    @property
    def address(self) -> str | None:
        """Where labels, phone codes and links in pushes lead: the tunnel once it has worked, or `url`."""
        return self._tunnel_address or self.settings.url

    @property
    def tunnel_address(self) -> str | None:
        return self._tunnel_address

    def with_tunnel_address(self, address: str | None) -> "Site":
        """The file does not say it, so whoever loads the site adds it."""
        if address == self._tunnel_address:
            return self
        site = self.model_copy()
        site._tunnel_address = address
        return site

    @cached_property
    def tunnel(self) -> ControlRoom | None:
        """The control room that gives this site an HTTPS address."""
        return next((room for room in self.control_rooms if room.tunnel), None)

    @cached_property
    def device(self) -> dict[str, Device]:
        return {device.id: device for device in self.devices}

    @cached_property
    def checkpoint(self) -> dict[str, Checkpoint]:
        return {checkpoint.id: checkpoint for checkpoint in self.checkpoints}

    @cached_property
    def check_calls(self) -> list[Checkpoint]:
        """The welfare checks."""
        return [checkpoint for checkpoint in self.checkpoints if checkpoint.kind.is_a_check_call]

    def needs_photo_at(self, checkpoint: str) -> bool:
        """Whether a scan there counts only with a photograph. The checkpoint's own word comes first."""
        own = self.checkpoint[checkpoint].photo_required if checkpoint in self.checkpoint else None
        return self.settings.photo_required if own is None else own

    @cached_property
    def route(self) -> dict[str, Route]:
        return {route.id: route for route in self.routes}

    @cached_property
    def routes_through(self) -> dict[str, list[Route]]:
        """The routes through each checkpoint that is on any."""
        found: dict[str, list[Route]] = {}
        for route in self.routes:
            for checkpoint in route.checkpoints:
                found.setdefault(checkpoint, []).append(route)
        return found

    @cached_property
    def holidays(self) -> tuple[date, ...]:
        return tuple(sorted(set(self.settings.holidays)))

    @cached_property
    def watcher(self) -> dict[str, Watcher]:
        return {watcher.id: watcher for watcher in self.watchers}

    @cached_property
    def target(self) -> dict[str, Target]:
        return {target.id: target for target in self.targets}

    @cached_property
    def report(self) -> dict[str, ScheduledReport]:
        return {report.id: report for report in self.reports}

    @cached_property
    def control_room(self) -> dict[str, ControlRoom]:
        return {room.id: room for room in self.control_rooms}

    @cached_property
    def watched_site(self) -> dict[str, WatchedSite]:
        return {watched.id: watched for watched in self.watched_sites}

    @property
    def is_only_a_control_room(self) -> bool:
        """Whether it watches sites, and has no place of its own to guard."""
        return bool(self.watched_sites) and not self.checkpoints

    @cached_property
    def checkpoints_on(self) -> dict[str, list[Checkpoint]]:
        """Each device's checkpoints."""
        found: dict[str, list[Checkpoint]] = {device.id: [] for device in self.devices}
        for checkpoint in self.checkpoints:
            if checkpoint.device in found:
                found[checkpoint.device].append(checkpoint)
        return found

    @cached_property
    def checkpoints_at(self) -> dict[tuple[str, str], list[Checkpoint]]:
        """The checkpoints at each device and folded source."""
        found: dict[tuple[str, str], list[Checkpoint]] = {}
        for device, checkpoints in self.checkpoints_on.items():
            for checkpoint in checkpoints:
                for source in checkpoint.sources:
                    found.setdefault((device, source), []).append(checkpoint)
        return found

    @cached_property
    def sources_named(self) -> dict[str, set[str]]:
        """By device, the folded sources that a checkpoint or an alarm names."""
        return {
            device: {source for point in points for source in point.sources}
            | {fold(alarm.source) for alarm in self.alarms if alarm.source and alarm.device in (None, device)}
            for device, points in self.checkpoints_on.items()
        }

    @cached_property
    def token_holders(self) -> list[Device | Checkpoint | Watcher | Key | WatchedSite]:
        jobs = [checkpoint for checkpoint in self.checkpoints if checkpoint.kind.is_pinged]
        over_http = [device for device in self.devices if not device.mqtt]
        return [*over_http, *jobs, *self.watchers, *self.keys, *self.watched_sites]

    @cached_property
    def holder(self) -> dict[str, Device | Checkpoint | Watcher | Key | WatchedSite]:
        """Whose each token is."""
        return {holder.token: holder for holder in self.token_holders if holder.token}

    @cached_property
    def tagged(self) -> dict[str, Checkpoint]:
        """The checkpoint that has each tag."""
        return {point.tag: point for point in self.checkpoints if point.tag}

    @cached_property
    def uses_phones(self) -> bool:
        return any(point.takes_phones for point in self.checkpoints)

    @cached_property
    def secrets(self) -> list[str]:
        """What must be hidden wherever a device's message is shown."""
        brokers = [device.mqtt for device in self.devices if device.mqtt]
        passwords = [broker.password for broker in brokers if broker.password]
        return [*self.holder, *self.tagged, *passwords, *(room.token for room in self.control_rooms)]

    def silent_after(self, device: Device) -> int:
        if device.silent_after:
            return device.silent_after
        if device.supervised:
            return max(3 * (device.heartbeat or PROBE_EVERY), MINUTE)
        points = self.checkpoints_on[device.id]
        by_thresholds = [2 * point.threshold for point in points if point.threshold]
        by_routes = [
            route.longest_quiet for point in points for route in self.routes_through.get(point.id, ())
        ]
        return max([*by_thresholds, *by_routes], default=DAY)

    def timetable(self, route: Route) -> Timetable:
        usual = min(10 * MINUTE, route.every // 4) if route.every else 10 * MINUTE
        return Timetable(
            duty=route.duty_lines,
            holidays=Duty.parse(route.duty_lines, self.holidays).holidays,
            zone=self.zone.key,
            every=route.every,
            times=route.times,
            within=route.within,
            early=usual if route.early is None else route.early,
            apart=route.apart or usual,
        )
