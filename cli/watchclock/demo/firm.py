"""The sites of the demo's control room. Each is a stand-in that sends real reports."""

import time
from dataclasses import dataclass, field, replace
from hashlib import sha256
from zoneinfo import ZoneInfo

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room import link
from watchclock_shared.features.control_room.link import (
    News,
    Night,
    Obeyed,
    ReportedAlert,
    ReportedResponse,
    ReportedRound,
    ReportedRoute,
    ReportedSeal,
    SiteReport,
    SiteState,
)
from watchclock_shared.features.uplink.calling import Caller
from watchclock_shared.messages.wire import encode
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.time.periods import day_at

_EVERY = 2 * HOUR
_WITHIN = 45 * MINUTE
_POINTS = 12


@dataclass
class StandIn:
    """`undone` has the verdict of each round that was not done, by how many rounds ago it was."""

    name: str
    guards: list[str]
    undone: dict[int, str] = field(default_factory=dict)
    short_of: int = 0  # of its staffed hours
    incidents: int = 0
    drill: str | None = "answered"
    alerts: list[ReportedAlert] = field(default_factory=list)
    dead_since: int | None = None
    cursor: str | None = None

    @property
    def id(self) -> str:
        return self.name.lower().replace(" ", "-")

    def news(self, zone: ZoneInfo, now: int) -> News:
        """Everything, as it stands at that time."""
        _, today = day_at(now - DAY, zone)
        seals = [
            ReportedSeal(
                number=number,
                kind="day",
                until=today - (7 - number) * DAY,
                fingerprint=sha256(f"{self.id} {number}".encode()).hexdigest(),
            )
            for number in range(1, 8)
        ]
        alerts = [each for each in self.alerts if each.opened_at <= now]
        return News(
            after=self.cursor,
            cursor=str(now),
            run="demo",
            sent_at=now,
            alerts=alerts,
            standing=[each.id for each in alerts],
            state=self._state(zone, now),
            seals=seals,
        )

    def _state(self, zone: ZoneInfo, now: int) -> SiteState:
        opened = now - (now + len(self.name) * 17 * MINUTE) % _EVERY
        is_walking = now < opened + _WITHIN
        route = ReportedRoute(name="Building round", state="waiting", next_opens_at=opened + _EVERY)
        if is_walking:
            visited = (now - opened) * _POINTS // _WITHIN
            route = replace(route, state="open", due_at=opened + _WITHIN, visited=visited, total=_POINTS)
        rounds = [
            ReportedRound(
                route=route.name, opens_at=opened - ago * _EVERY, verdict=self.undone.get(ago, "done")
            )
            for ago in range(11, 0 if is_walking else -1, -1)
        ]
        start, end = link.night_at(now, zone)
        verdicts = [each.verdict for each in rounds if start <= each.opens_at < end]
        asked = (min(now - now % HOUR, end) - start) * len(self.guards) // SECOND
        night = Night(
            start=start,
            end=end,
            rounds=len(verdicts),
            rounds_done=verdicts.count("done"),
            rounds_missed=verdicts.count("missed"),
            cannot_tell=verdicts.count("unverified"),
            asked_seconds=asked,
            staffed_seconds=asked - self.short_of // SECOND,
            open_incidents=self.incidents,
            drill=self.drill,
        )
        return SiteState(
            name=self.name,
            timezone=zone.key,
            version="demo",
            on_duty=self.guards,
            routes=[route],
            rounds=rounds,
            night=night,
        )


def a_dozen_sites(now: int) -> list[StandIn]:
    def alert(
        rule: str, subject: str, title: str, detail: str, at: int, severity: str = "warning"
    ) -> ReportedAlert:
        return ReportedAlert(
            id="1-demo",
            rule=rule,
            subject=subject,
            title=title,
            detail=detail,
            severity=severity,
            opened_at=at,
            since=at,
        )

    fall = alert(
        "event",
        "box/stairs/fall",
        "Person has fallen: Stairwell B",
        "Reported by the AI box.",
        now + 20 * SECOND,
        "critical",
    )
    patrol = alert(
        "patrol", "east", "Patrol not done: East Corner", "No check-in for over an hour.", now - 9 * MINUTE
    )
    disk = alert("disk_low", "site", "The disk is nearly full", "Less than 1 GiB is free.", now - 3 * HOUR)
    note = ReportedResponse(
        kind="acknowledged", at=now - 2 * HOUR, author="Lena", note="IT is coming on Monday"
    )
    return [
        StandIn("Maple Court", ["Aisha", "Ben"], alerts=[fall], incidents=1),
        StandIn("Harbour Yard", ["Chen"], {2: "missed", 6: "missed"}, short_of=50 * MINUTE, alerts=[patrol]),
        StandIn("Riverside Depot", ["Dario"], dead_since=now - 47 * MINUTE),
        StandIn(
            "Oak Mall", ["Lena", "Femi", "Gus"], alerts=[replace(disk, acked_by="Lena", responses=[note])]
        ),
        StandIn("Elm Park School", ["Hana"], {5: "unverified"}),
        StandIn("North Works", ["Idris"], {7: "missed"}, drill="unanswered"),
        StandIn("Cedar House", ["Jo"], {3: "excused"}),
        StandIn("Station Tower", ["Kofi", "Mira"]),
        StandIn("Lakeside Clinic", ["Noor"]),
        StandIn("Granary Wharf", ["Omar"], drill=None),
        StandIn("Hilltop Data Centre", ["Priya", "Rui"]),
        StandIn("West Gate Flats", ["Sana"]),
    ]


def keep_reporting(sites: dict[str, StandIn], zone: ZoneInfo) -> None:
    """Reports for each, by its address, and confirms whatever an operator does."""
    caller = Caller(through_proxies=False)
    told: dict[str, object] = {}
    obeyed: dict[str, list[Obeyed]] = {}
    while True:
        for url, site in sites.items():
            news = replace(site.news(zone, wall_time()), obeyed=obeyed.get(url, []))
            content = (news.alerts, news.state, news.obeyed)
            report = SiteReport(judged_seconds_ago=0, news=None if told.get(url) == content else news)
            try:
                reply = caller.call("POST", url, encode(report)).as_reply()
            except Refusal:
                continue
            site.cursor = reply.cursor
            obeyed[url] = [Obeyed(command=each.id) for each in reply.commands]
            if reply.cursor == news.cursor:
                told[url] = content
        time.sleep(1)
