"""The wall screen: what it shows, and the regions in which that is drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import Blueprint, request
from jinja2 import Environment

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.shifts.messages import AskStaff, Staff
from watchclock_shared.features.wall.messages import AskBoard, Board, Overview
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import HOUR
from watchclock_shared.time.instants import local
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import Role
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context
from watchclock_web.core.display import until_next_minute
from watchclock_web.core.live.frame import render_live
from watchclock_web.core.live.live import Content, Parts, Regions, macros_of
from watchclock_web.core.photographs import PictureFiles
from watchclock_web.core.service import Web, ask_service

from .route_layout import details, look_of, runs
from .short_names import families

_DEVICES_SHOWN = 12

wall = Blueprint("wall", __name__)
wall.add_app_template_global(look_of)
wall.add_app_template_global(runs)


class WallSection(NamedTuple):
    """More for the wall's right-hand column. A later feature lists this among its `parts`."""

    template: str  # it has the regions
    ask: Callable[[Web, str | None], Any]
    """It is given the words that were searched for, and gives None if there is nothing to show."""
    draw: Callable[[Environment, Any], Regions]
    is_blind: Callable[[Any], bool]


@dataclass(frozen=True)
class Wall(Content):
    """The wall's content. `area`, `find` or `route` narrows its routes and checkpoints."""

    area: str | None = None
    find: str | None = None
    route: str | None = None
    sections: tuple[WallSection, ...] = field(default=(), compare=False)

    def in_url(self) -> str:
        return "wall&" + urlencode(
            {"area": self.area or "", "find": self.find or "", "route": self.route or ""}
        )

    def ask(self, web: Web, pictures: PictureFiles) -> tuple[Board, Staff, list[Any], bool]:
        staff = ask_service(web, AskStaff(), seconds=3)
        board = ask_service(web, AskBoard(self.area, self.find, self.route))
        return (
            board,
            staff,
            [section.ask(web, self.find) for section in self.sections],
            bool(web.tunnel.banner),
        )

    def draw(
        self,
        jinja: Environment,
        answer: tuple[Board, Staff, list[Any], bool],
        site: Site,
        devices: list[DeviceView],
        role: Role,
    ) -> Regions:
        board, staff, shown, is_tunnel_down = answer
        sections = list(zip(self.sections, shown, strict=True))
        is_blind = is_tunnel_down or any(section.is_blind(its) for section, its in sections if its)
        regions = _draw_wall(jinja, board, devices, staff, site, role, is_blind)
        for section, its in sections:
            regions |= section.draw(jinja, its)
        return regions | _draw_routes(jinja, board, staff, self, role)

    def is_always_kept(self) -> bool:
        return self == Wall()


@dataclass(frozen=True)
class Axis:
    """Places instants along a strip, in per cent. It moves a minute at a time, so rows rarely change."""

    start: int
    end: int

    @staticmethod
    def covering(since: int, now: int) -> "Axis":
        ahead = until_next_minute(now)
        return Axis(since + ahead, now + ahead)

    def x(self, at: int) -> float:
        return round(max(0, min(100, (at - self.start) * 100 / (self.end - self.start))), 2)

    def bar(self, span: Span) -> tuple[float, float]:
        """A span's left edge and width. What still lasts reaches the end, and nothing is too thin to see."""
        start, end = span
        left = self.x(start)
        right = self.x(end + until_next_minute(end))
        return min(left, 99.7), round(max(right - left, 0.3), 2)

    def hour_marks(self, zone: tzinfo) -> list[tuple[float, str]]:
        """The place and label of each even hour, but for those that would run into either end."""
        step = HOUR // 4  # in some zones an hour begins at a quarter or a half past the hour in UTC
        marks = []
        for at in range(self.start - self.start % step, self.end, step):
            time = local(at, zone)
            if time.minute == 0 and time.hour % 2 == 0 and 4 < self.x(at) < 91:
                marks.append((self.x(at), f"{time:%H:%M}"))
        return marks


def _draw_wall(
    jinja: Environment,
    board: Board,
    devices: list[DeviceView],
    staff: Staff,
    site: Site,
    role: Role,
    blind: bool,
) -> Regions:
    blind = blind or any(device.silent for device in devices) or board.states.get("cannot_tell", 0) > 0
    blind = blind or any(stop.blind for card in board.routes.cards for stop in card.stops)
    configured = bool(site.checkpoints or site.watchers or site.devices or site.watched_sites)
    alerts = _alerts_column(macros_of(jinja, "live_alerts.html"), board, role, blind, configured)
    alerts["prompts"] = _welfare_prompts(macros_of(jinja, "live_welfare.html"), board, role)
    people = macros_of(jinja, "live_people.html")
    for shift in staff.asked_if_staying(board.now):
        prompt = people.staying(shift, staff.signed_off_at[shift.number], role)
        alerts["prompts"][f"shift:{shift.number}"] = prompt
    alerts["duty"] = {"duty": people.on_duty(staff, board.now, role)} if staff.in_use else {}
    return alerts | _checkpoints_column(
        macros_of(jinja, "live_points.html"), board, devices, staff, role, site.zone
    )


def _draw_routes(jinja: Environment, board: Board, staff: Staff, wall: Wall, role: Role) -> Regions:
    macros = macros_of(jinja, "live_routes.html")
    routes = board.routes
    chosen = details(
        routes.cards, AskBoard(wall.area, wall.find, wall.route), beside_checkpoints=bool(board.checkpoints)
    )
    cards = {
        card.id: macros.route(card, detail, role, staff, is_only_route_asked_for=bool(wall.route))
        for card, detail in zip(routes.cards, chosen, strict=True)
    }
    foot = {}
    if routes.left_out:
        foot["left-out"] = macros.left_out(routes)
    if routes.just_opened_at:
        foot["opened"] = macros.just_opened(routes.just_opened_at)
    return {"routes": cards, "routes-foot": foot}


def _alerts_column(macros: Any, board: Board, role: Role, blind: bool, configured: bool) -> Regions:
    def lines(alerts: list[Alert]) -> Parts:
        return {alert.id: macros.line(alert, board.mutes, role) for alert in alerts}

    waiting = {alert.id: macros.card(alert, board.mutes, role) for alert in board.waiting}
    waiting["rest"] = macros.needs_rest(board, blind, configured)
    unseen_head = {"head": macros.unseen_head(board, role)} if board.unseen else {}
    return {
        "needs-head": {"head": macros.needs_head(board, role)},
        "needs": waiting,
        "handled": lines(board.handled),
        "unseen": unseen_head | lines(board.unseen),
        "acked-head": {"head": macros.acked_head(board)} if board.acked else {},
        "acked": lines(board.acked),
    }


def _welfare_prompts(macros: Any, board: Board, role: Role) -> Parts:
    rows = [*board.checkpoints, *(board.overview.posts_and_mutes if board.overview else ())]
    due_soon = [point for point in rows if point.kind.is_a_check_call and point.state == "due_soon"]
    return {point.id: macros.prompt(point, role) for point in due_soon}


def _checkpoints_column(
    macros: Any, board: Board, devices: list[DeviceView], staff: Staff, role: Role, zone: tzinfo
) -> Regions:
    axis = Axis.covering(board.since, board.now)
    overview = board.overview or Overview(areas=[], areas_left_out=0, posts_and_mutes=[])

    def rows(checkpoints: list[CheckpointView]) -> Parts:
        return {
            each.id: macros.point(each, board.strips.get(each.id), axis, board.now, role, staff)
            for each in checkpoints
        }

    areas = {}
    for place, area in enumerate(overview.areas):
        grouped = families(tuple(mark.name for mark in area.marks), area.name)
        areas[str(place)] = macros.area(place, area, grouped, alone=len(overview.areas) == 1)
    return {
        "points-head": {"head": macros.points_head(board, axis.hour_marks(zone))}
        if board.checkpoints
        else {},
        "points": rows(board.checkpoints),
        "areas": areas,
        "posts": rows(overview.posts_and_mutes),
        "points-foot": {"foot": macros.points_foot(board)} if board.checkpoints else {},
        "jobs": rows(board.jobs),
        "jobs-foot": {"foot": macros.jobs_foot(board)} if board.job_count > len(board.jobs) else {},
        "watchers": {watcher.id: macros.watcher(watcher) for watcher in board.watchers},
        "devices": {device.id: macros.device(device) for device in devices[:_DEVICES_SHOWN]},
    }


@wall.get("/")
@needs("viewer")
def screen() -> str:
    shown = wall_asked_for()
    return render_live("wall.html", shown, shown=shown)


def wall_asked_for() -> Wall:
    return Wall(
        area=request.args.get("area") or None,
        find=request.args.get("find", "").strip() or None,
        route=request.args.get("route") or None,
        sections=tuple(context().parts(WallSection)),
    )
